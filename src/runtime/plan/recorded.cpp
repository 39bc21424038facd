#include "runtime/plan/recorded.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/argument_checks.hpp"
#include "runtime/plan/scalar_state.hpp"
#include "runtime/program_state.hpp"

namespace kernsmith::detail {

Recorded::Recorded(const Command& command, std::string name)
    : label(std::move(name)),
      accesses(command.accesses.begin(), command.accesses.end()),
      touches_everything(command.touches_everything),
      command_(with_known_work(command)) {
  for (const Access& access : accesses) kept_.push_back(access.usage->owner.lock());
  if (auto* launch = std::get_if<Command::Launch>(&command_.action)) take_launch(*launch);
  if (const auto* fill = std::get_if<Command::Fill>(&command_.action))
    values_.emplace_back(fill->pattern.begin(), fill->pattern.end());
  if (const auto* gemm = std::get_if<const backend::Gemm*>(&command_.action)) gemm_ = **gemm;
  if (const auto* fft = std::get_if<const backend::Fft*>(&command_.action)) fft_ = **fft;
}

void Recorded::take_launch(Command::Launch& launch) {
  const KernelState& kernel = *launch.kernel;
  arguments_.assign(launch.arguments.begin(), launch.arguments.end());
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const auto* bytes = static_cast<const std::byte*>(arguments_[i].bytes);
    values_.emplace_back(bytes, bytes + (arguments_[i].kind == backend::Argument::Bytes ? arguments_[i].size : 0));
    if (const ScalarState* scalar = state_of(launch.given[i]))
      scalars_.push_back({i, kernel.parameters[i], scalar->shared_from_this()});
  }
  const std::vector<source::Sampled>& sampled = kernel.info->sampled;
  if (std::any_of(sampled.begin(), sampled.end(), [](const source::Sampled& each) { return each.is_reference; }))
    kept_.push_back(kernel.program->hold_references(kernel.module->device));
  launch.kernel = nullptr;
  launch.given = {};
}

Command Recorded::command() {
  command_.label = label;
  command_.accesses = accesses;
  if (auto* launch = std::get_if<Command::Launch>(&command_.action)) {
    for (std::size_t i = 0; i < arguments_.size(); ++i) arguments_[i].bytes = values_[i].data();
    launch->arguments = arguments_;
  }
  if (auto* fill = std::get_if<Command::Fill>(&command_.action)) fill->pattern = values_[0];
  if (gemm_) command_.action = &*gemm_;
  if (fft_) command_.action = &*fft_;
  return command_;
}

bool Recorded::refresh_scalars() {
  bool changed = false;
  for (ScalarUse& use : scalars_) {
    const std::uint64_t version = use.scalar->version;
    if (version == use.version) continue;
    alignas(8) const ScalarState::Bytes value = use.scalar->value();
    const Argument number = Argument::numbers(use.scalar->dtype, value.data(), 1);
    if (const Misfit misfit = convert_value(use.parameter, number, values_[use.argument].data())) {
      fail<ArgumentError>("cannot launch '{}': the parameter '{}' is {}, and its scalar now holds {}", label,
                          use.parameter.name, use.parameter.type_name(), *misfit);
    }
    use.version = version;
    changed = true;
  }
  return changed;
}

void Recorded::shift(const backend::Memory* memory, std::size_t bytes) {
  const auto move = [&](backend::Region& region) { region.offset += region.memory == memory ? bytes : 0; };
  for (backend::Argument& argument : arguments_) move(argument.region);
  if (auto* copy = std::get_if<Command::Copy>(&command_.action)) move(copy->from);
  if (auto* download = std::get_if<Command::Download>(&command_.action)) move(download->from);
  if (auto* texels = std::get_if<Command::CopyTexels>(&command_.action)) move(texels->texels);
}

PinnedStorage* Recorded::pinned() const {
  if (const auto* upload = std::get_if<Command::Upload>(&command_.action)) return upload->pinned;
  const auto* download = std::get_if<Command::Download>(&command_.action);
  return download != nullptr ? download->pinned : nullptr;
}

}  // namespace kernsmith::detail

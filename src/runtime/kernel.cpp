#include <bit>
#include <kernsmith/kernel.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/small_buffer.hpp"
#include "base/text.hpp"
#include "runtime/argument_checks.hpp"
#include "runtime/launch_shape.hpp"
#include "runtime/sampling.hpp"

namespace kernsmith {
namespace {

using detail::Access;
using detail::Command;
using detail::KernelState;
using detail::Lane;
using Kind = Argument::Kind;

[[noreturn]] void refuse_count(const KernelState& kernel, std::size_t count) {
  std::vector<std::string> parameters;
  parameters.reserve(kernel.signature.size());
  for (const Parameter& parameter : kernel.signature)
    parameters.push_back(parameter.type_name() + " " + parameter.name);
  const std::string missing =
      count < parameters.size() ? fmt::format("; '{}' is missing", kernel.signature[count].name) : "";
  fail<ArgumentError>("cannot launch '{}': it takes {} arguments ({}), and got {}{}", kernel.info->name,
                      parameters.size(), join(parameters, ", "), count, missing);
}

// The usual cases, in which an argument is right as it stands. Anything else takes the full check.
bool plainly_fits(const Parameter& parameter, const Argument& argument, const detail::DeviceState& device) {
  if (parameter.lanes != 1) return false;
  const DType wanted = *parameter.dtype;
  if (argument.kind() == Kind::View) {
    const View& view = argument.as_view();
    return parameter.kind == Parameter::Kind::Pointer && view.dtype() == wanted && view.is_contiguous() &&
           !view.is_read_only() && state_of(view.buffer()).device == &device;
  }
  if (argument.kind() != Kind::Number || parameter.kind != Parameter::Kind::Value) return false;
  if (argument.dtype() == wanted) return true;
  // An Argument pads its number with zeros, so a count reads the same at any width.
  const auto holds_counts = [](DType type) { return is_integer(type) && size_of(type) >= 4; };
  std::uint64_t bits = 0;
  std::memcpy(&bits, argument.data(), sizeof bits);
  return std::endian::native == std::endian::little && holds_counts(argument.dtype()) && holds_counts(wanted) &&
         bits <= INT32_MAX;
}

// The arguments of one launch, in the form that crosses the seam.
class Binding {
 public:
  Binding(const KernelState& kernel, std::size_t shared, std::span<const Access> textures)
      : kernel_(kernel),
        bound_(kernel.parameters.size()),
        accesses_(kernel.parameters.size() + 1 + textures.size()),
        values_(kernel.value_bytes / 16),
        shared_(shared) {
    accesses_[access_count_++] = {&kernel.module->usage, kernel.info->writes_variables};
    for (const Access& access : textures) accesses_[access_count_++] = access;
  }

  [[gnu::noinline]] void check_and_bind(std::size_t index, const Argument& argument) {
    const Parameter& parameter = kernel_.parameters[index];
    detail::Misfit misfit;
    if (parameter.kind == Parameter::Kind::Value) {
      std::byte* converted = reinterpret_cast<std::byte*>(values_.data() + next_value_);
      next_value_ += (parameter.size + 15) / 16;
      misfit = detail::convert_value(parameter, argument, converted);
      bound_[index] = {backend::Argument::Bytes, converted, parameter.size, {}};
      if (!misfit) return;
    } else if (parameter.kind == Parameter::Kind::Pointer && argument.kind() == Kind::View) {
      misfit = detail::check_array(parameter, argument.as_view(), kernel_.module->device);
    } else if (argument.kind() != (parameter.kind == Parameter::Kind::Local ? Kind::Local : Kind::Null)) {
      misfit = detail::describe(argument);
    }
    if (misfit) [[unlikely]] {
      fail<ArgumentError>("cannot launch '{}': the parameter '{}' is {}, and got {}", kernel_.info->name,
                          parameter.name, parameter.type_name(), *misfit);
    }
    bind(index, argument);
  }

  [[gnu::always_inline]] void bind(std::size_t index, const Argument& argument) {
    const Parameter& parameter = kernel_.parameters[index];
    if (argument.kind() == Kind::View) {
      const View& view = argument.as_view();
      const std::size_t bytes = view.is_contiguous() ? view.nbytes() : SIZE_MAX;
      bound_[index] = {backend::Argument::Pointer, nullptr, bytes, detail::region_of(view)};
      accesses_[access_count_++] = {state_of(view.buffer()).usage, !parameter.is_const};
    } else if (argument.kind() == Kind::Local) {
      // Both are capped far above any device's limit, so that the sum cannot wrap.
      const std::size_t alignment = std::max<std::size_t>(parameter.alignment, 16);
      const std::size_t offset = (std::min<std::size_t>(shared_, 1ULL << 50) + alignment - 1) / alignment * alignment;
      const std::size_t bytes =
          std::min<std::size_t>(argument.count(), UINT32_MAX) * std::max<std::size_t>(parameter.size, 1);
      bound_[index] = {backend::Argument::Local, nullptr, bytes, {nullptr, offset}};
      shared_ = offset + bytes;
    } else {
      const auto kind = argument.kind() == Kind::Null ? backend::Argument::Pointer : backend::Argument::Bytes;
      bound_[index] = {kind, argument.data(), parameter.size, {}};
    }
  }

  std::size_t shared() const { return shared_; }

  Command command(backend::LaunchShape shape, const Geometry& geometry, std::span<const Argument> given) {
    shape.shared = shared_;
    return {.label = geometry.label.empty() ? kernel_.info->name : geometry.label,
            .action = Command::Launch{kernel_.function, shape, bound_.span(), &kernel_, given},
            .accesses = accesses_.span().first(access_count_),
            .touches_everything = kernel_.touches_everything,
            .work = geometry.work};
  }

 private:
  struct alignas(16) Slot {
    std::byte bytes[16];
  };

  const KernelState& kernel_;
  SmallBuffer<backend::Argument> bound_;
  SmallBuffer<Access> accesses_;
  SmallBuffer<Slot> values_;
  std::size_t access_count_ = 0;
  std::size_t next_value_ = 0;
  std::size_t shared_;
};

void copy_variables(Lane& lane, detail::LoadedModule& to, detail::LoadedModule& from) {
  const Access accesses[] = {{&from.usage, false}, {&to.usage, true}};
  for (std::size_t i = 0; i < to.handles->variables.size(); ++i) {
    const Command::Copy copy{
        {to.handles->variables[i].get()}, {from.handles->variables[i].get()}, to.build.variable_bytes(i)};
    lane.device->submit(lane, {.label = "copy", .action = copy, .accesses = accesses});
  }
}

void bind_and_submit(const KernelState& kernel, Lane& lane, const Geometry& geometry,
                     std::span<const Argument> arguments, bool checked, std::span<const Access> textures) {
  detail::DeviceState& device = kernel.module->device;
  Binding binding(kernel, geometry.shared, textures);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool as_is = !checked || plainly_fits(kernel.parameters[i], arguments[i], device);
    as_is ? binding.bind(i, arguments[i]) : binding.check_and_bind(i, arguments[i]);
  }
  const backend::LaunchShape shape = detail::resolve_geometry(kernel, geometry);
  if (checked) detail::check_shared_memory(kernel, binding.shared());
  if (shape.grid[0] == 0 || shape.grid[1] == 0 || shape.grid[2] == 0) return;
  if (kernel.home_of_variables == nullptr) return device.submit(lane, binding.command(shape, geometry, arguments));

  // Each further module of a program has variables of its own, yet to the user a program has one set.
  device.check_process();
  const std::lock_guard lock(kernel.home_of_variables->lending);
  copy_variables(lane, *kernel.module, *kernel.home_of_variables);
  device.submit(lane, binding.command(shape, geometry, arguments));
  if (kernel.info->writes_variables) copy_variables(lane, *kernel.home_of_variables, *kernel.module);
}

void run(const KernelState& kernel, Lane& lane, const Geometry& geometry, std::span<const Argument> arguments,
         bool checked) {
  detail::DeviceState& device = kernel.module->device;
  if (lane.device != &device) {
    device.check_process();
    fail<ArgumentError>("cannot launch '{}', which is on {}, through a queue of {}", kernel.info->name, device.info.id,
                        lane.device->info.id);
  }
  if (arguments.size() != kernel.signature.size()) refuse_count(kernel, arguments.size());
  if (kernel.program == nullptr) return bind_and_submit(kernel, lane, geometry, arguments, checked, {});
  const detail::SamplingLaunch launch = detail::resolve_textures(kernel, arguments);
  bind_and_submit(*launch.kernel, lane, geometry, launch.arguments, checked, launch.accesses);
}

}  // namespace

const std::string& Kernel::name() const { return state_->info->name; }
Device Kernel::device() const { return handle_to<Device>(state_->module->device); }
const std::vector<Parameter>& Kernel::parameters() const { return state_->signature; }
const KernelAttributes& Kernel::attributes() const { return state_->attributes; }
const std::string& Kernel::compile_log() const { return state_->module->build.image.log; }

std::vector<Parameter> Kernel::references() const {
  std::vector<Parameter> used;
  for (const source::Sampled& sampled : state_->info->sampled) {
    if (sampled.is_reference) used.push_back(sampled.uses.back());
  }
  return used;
}

void Kernel::launch(const Geometry& geometry, std::span<const Argument> arguments) const {
  run(*state_, state_->module->device.default_lane, geometry, arguments, true);
}

void Kernel::launch(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments) const {
  run(*state_, state_of(queue), geometry, arguments, true);
}

void Kernel::launch_unchecked(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments) const {
  run(*state_, state_of(queue), geometry, arguments, false);
}

}  // namespace kernsmith

#include "runtime/program_state.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::detail {

ProgramState::ProgramState(std::string text, ProgramOptions program_options,
                           std::unique_ptr<source::SourceFiles> source_files)
    : file{program_options.name.empty() ? "<source>" : program_options.name, normalize_text(std::move(text))},
      options(std::move(program_options)),
      files(std::move(source_files)),
      input(source::prepare(file, options, *files)) {}

source::Translation ProgramState::translate(const backend::Compiler& compiler, std::string_view instance,
                                            bool mixes_samplers) {
  source::Target target = compiler.target();
  target.mixes_samplers = mixes_samplers;
  source::Translation translation = source::translate(input, *files, target, std::string(instance));
  if (!warned_.test_and_set()) {
    for (const std::string& warning : translation.warnings) warn(warning);
  }
  return translation;
}

ProgramState::OnDevice& ProgramState::on(DeviceState& device) {
  device.check_process();
  const std::lock_guard lock(mutex_);
  return devices_[&device];
}

std::shared_ptr<LoadedModule> ProgramState::module(DeviceState& device, std::string_view instance,
                                                   bool mixes_samplers) {
  OnDevice& state = on(device);
  const std::lock_guard lock(state.mutex);
  auto& modules = state.modules[mixes_samplers];
  if (const auto known = modules.find(instance); known != modules.end()) return known->second;
  const backend::Compiler& compiler = *device.driver->compiler;
  auto loaded = std::make_shared<LoadedModule>(
      device, build(translate(compiler, instance, mixes_samplers), compiler, input.options));
  loaded->usage.owner = loaded;
  return modules.emplace(instance, std::move(loaded)).first->second;
}

std::size_t ProgramState::find_kernel(const source::Translation& translation, std::string_view name) const {
  std::vector<std::string> names;
  std::vector<std::size_t> in_namespaces;
  for (const source::KernelInfo& kernel : translation.kernels) {
    if (kernel.name == name) return names.size();
    if (kernel.name.ends_with("::" + std::string(name))) in_namespaces.push_back(names.size());
    names.push_back(kernel.name);
  }
  if (in_namespaces.size() == 1) return in_namespaces[0];
  for (const std::string& kernel : translation.templates) {
    if (kernel == name)
      fail<ArgumentError>("the kernel '{0}' is a template: ask for an instance, as in {0}<float>", name);
    names.push_back(kernel + "<...>");
  }
  fail<ArgumentError>("{} has no kernel '{}'; it has {}", file.name, name, names.empty() ? "none" : join(names, ", "));
}

std::shared_ptr<KernelState> ProgramState::kernel(DeviceState& device, std::string_view name, bool mixes_samplers) {
  device.check_process();
  for (const Shortcut& each : std::span(shortcuts_).first(mixes_samplers ? 0 : shortcut_count_.load())) {
    if (each.device == &device && each.entry->first == name) return each.entry->second;
  }
  OnDevice& state = on(device);
  const std::lock_guard lock(state.mutex);
  auto& kernels = state.kernels[mixes_samplers];
  if (const auto known = kernels.find(name); known != kernels.end()) return known->second;
  const bool is_instance = name.find('<') != std::string_view::npos;
  const std::shared_ptr<LoadedModule> loaded = module(device, is_instance ? name : "", mixes_samplers);
  const source::Translation& translation = loaded->build.translation;
  const std::size_t index = is_instance ? 0 : find_kernel(translation, name);
  if (!translation.kernels[index].refusal.empty()) throw CompileError(loaded->build.report().kernels[index].error);
  std::shared_ptr<KernelState> kernel = make_kernel(loaded, index);
  if ((is_instance || mixes_samplers) && !translation.variables.empty()) kernel->home_of_variables = module(device, "");
  // The structs of kernsmith's own kernels hold no pointers.
  if (file.name == "<kernsmith>") kernel->touches_everything = false;
  if (!kernel->info->sampled.empty()) kernel->program = this, kernel->asked_name = name;
  const auto& entry = *kernels.emplace(name, std::move(kernel)).first;
  if (!mixes_samplers) add_shortcut({&device, &entry});
  return entry.second;
}

void ProgramState::add_shortcut(const Shortcut& shortcut) {
  const std::lock_guard lock(mutex_);
  if (shortcut_count_ == shortcuts_.size()) return;
  shortcuts_.at(shortcut_count_) = shortcut;
  ++shortcut_count_;
}

void ProgramState::bind(DeviceState& device, const std::string& reference, const Texture& texture) {
  OnDevice& state = on(device);
  const std::lock_guard lock(state.mutex);
  state.textures.insert_or_assign(reference, texture);
}

std::shared_ptr<void> ProgramState::hold_references(DeviceState& device) {
  OnDevice& state = on(device);
  const std::lock_guard lock(state.mutex);
  return state.holders;
}

std::optional<Texture> ProgramState::bound_texture(DeviceState& device, const std::string& reference) {
  OnDevice& state = on(device);
  const std::lock_guard lock(state.mutex);
  const auto found = state.textures.find(reference);
  return found == state.textures.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace kernsmith::detail

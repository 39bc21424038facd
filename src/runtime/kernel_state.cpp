#include "runtime/kernel_state.hpp"

#include "base/errors.hpp"

namespace kernsmith::detail {

LoadedModule::LoadedModule(DeviceState& on, Build built)
    : device(on), build(std::move(built)), handles(std::make_unique<Handles>()) {
  device.explaining_faults([&] {
    handles->module = device.driver->load(build.image, build.translation);
    handles->functions.resize(build.translation.kernels.size());
    for (std::size_t i = 0; i < build.translation.variables.size(); ++i)
      handles->variables.push_back(handles->module->variable(i));
  });
}

LoadedModule::~LoadedModule() {
  if (device.is_inherited()) {
    leave_to_parent(std::move(handles));
    return;
  }
  try {
    if (!device.driver->is_synchronous && !is_exiting()) device.timeline.retire(std::move(handles), std::move(usage));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call on the device reports the fault.
  }
}

std::shared_ptr<KernelState> make_kernel(const std::shared_ptr<LoadedModule>& module, std::size_t kernel) {
  const Build& build = module->build;
  const source::KernelInfo& info = build.translation.kernels[kernel];
  auto state = std::make_shared<KernelState>(KernelState{
      .module = module, .info = &info, .parameters = build.parameters_of(info), .signature = build.signature_of(info)});
  module->device.explaining_faults([&] {
    std::unique_ptr<backend::Function>& function = module->handles->functions[kernel];
    if (function == nullptr) function = module->handles->module->function(build.position_of(info), info);
    state->function = function.get();
    state->attributes = function->attributes();
  });
  // A struct may hold pointers, and so may a variable; where those lead, no one knows.
  const auto may_hold_pointers = [&](source::TypeCode code) {
    const Parameter type = source::type_code::decode(code);
    return (code & source::type_code::address) != 0 || (!type.dtype && type.size >= 8 && type.alignment >= 8);
  };
  bool follows_pointers = false;
  for (const source::TypeCode code : build.image.types[build.position_of(info)])
    follows_pointers |= may_hold_pointers(code);
  for (std::size_t i = build.image.types.size() - build.translation.variables.size(); i < build.image.types.size();
       ++i) {
    follows_pointers |= may_hold_pointers(build.image.types[i][0]);
  }
  state->touches_everything = follows_pointers && module->device.info.has_addresses;
  for (const Parameter& parameter : state->parameters) {
    if (parameter.kind == Parameter::Kind::Value) state->value_bytes += (parameter.size + 15) / 16 * 16;
  }
  if (info.lock_step && module->device.driver->compiler->target().dialect != source::Dialect::CudaCxx) {
    warn(
        fmt::format("the kernel '{}' seems to pass values through shared memory with no barrier. If it relies on the "
                    "threads of a warp "
                    "running in lock step, its result on {} is wrong: put __syncwarp() or a barrier between the steps",
                    info.name, module->device.info.id));
  }
  return state;
}

}  // namespace kernsmith::detail

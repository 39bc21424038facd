#include "runtime/sampling.hpp"

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/program_state.hpp"
#include "runtime/texture_state.hpp"

namespace kernsmith::detail {
namespace {

void check_uses(const KernelState& kernel, const source::Sampled& sampled, const TextureState& texture) {
  const auto refuse = [&](const Parameter& use, const std::string& misfit) {
    fail<ArgumentError>("cannot launch '{}': the {} '{}' is a {}, and got {}", kernel.info->name,
                        sampled.is_reference ? "reference" : "parameter", use.name, use.type_name(), misfit);
  };
  const Parameter& last = sampled.uses.back();
  if (texture.device != &kernel.module->device)
    refuse(last,
           fmt::format("one on {}, where the kernel is on {}", texture.device->info.id, kernel.module->device.info.id));
  for (const Parameter& use : sampled.uses) {
    if (const Misfit misfit = check_texture(use, texture)) refuse(use, *misfit);
  }
  if (sampled.is_indexed &&
      (texture.options.filter != Filter::Point || texture.options.normalized || texture.is_writable))
    refuse(last, "a surface, or one that is filtered or normalized, which tex1Dfetch cannot read");
  if (sampled.needs_hardware && texture.hardware == nullptr)
    refuse(last, "one in software, for a function that only the hardware has");
}

}  // namespace

SamplingLaunch resolve_textures(const KernelState& kernel, std::span<const Argument> arguments) {
  DeviceState& device = kernel.module->device;
  SamplingLaunch launch{&kernel, std::vector(arguments.begin(), arguments.end())};
  launch.arguments.resize(kernel.parameters.size(), nullptr);
  bool mixes_samplers = false;
  for (const source::Sampled& sampled : kernel.info->sampled) {
    const Parameter& use = sampled.uses.back();
    if (sampled.is_reference) {
      const std::optional<Texture> bound = kernel.program->bound_texture(device, use.name);
      if (!bound)
        fail<ArgumentError>(
            "cannot launch '{0}': nothing is bound to the reference '{1}' on {2}; use Program::bind, or on the command "
            "line give {1}=FILE",
            kernel.info->name, use.name, device.info.id);
      launch.bound.push_back(*bound);
    } else if (arguments[sampled.parameter].kind() != Argument::Kind::Texture) {
      fail<ArgumentError>("cannot launch '{}': the parameter '{}' is a {}, and got {}", kernel.info->name, use.name,
                          use.type_name(), describe(arguments[sampled.parameter]));
    }
    TextureState& texture =
        *state_of((sampled.is_reference ? launch.bound.back() : arguments[sampled.parameter].as_texture()));
    check_uses(kernel, sampled, texture);
    mixes_samplers |= device.info.has_texture_hardware && texture.memory && sampled.may_be_filtered;
    launch.accesses.push_back({texture.usage(), use.kind == Parameter::Kind::Surface});
    if (sampled.parameter != source::nowhere)
      launch.arguments[sampled.parameter] =
          device.info.has_addresses ? Argument(texture.handle(use.kind)) : *texture.memory;
  }
  if (mixes_samplers) launch.kernel = kernel.program->kernel(device, kernel.asked_name, true).get();
  return launch;
}

}  // namespace kernsmith::detail

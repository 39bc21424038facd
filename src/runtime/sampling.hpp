#pragma once

#include <kernsmith/argument.hpp>

#include "runtime/kernel_state.hpp"

namespace kernsmith::detail {

/// A launch with its textures turned into what the compiled kernel takes.
struct SamplingLaunch {
  const KernelState* kernel;  ///< The one asked for, or its build that can also sample in software.
  std::vector<Argument> arguments;
  std::vector<Access> accesses;
  std::vector<Texture> bound;  ///< Kept alive until the launch is submitted.
};

/// `arguments` are as many as the kernel shows. Throws ArgumentError if a texture is missing or does not fit.
SamplingLaunch resolve_textures(const KernelState& kernel, std::span<const Argument> arguments);

}  // namespace kernsmith::detail

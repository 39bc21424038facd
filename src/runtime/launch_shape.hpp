#pragma once

#include <kernsmith/geometry.hpp>

#include "runtime/kernel_state.hpp"

namespace kernsmith::detail {

/// The grid and block for what the caller asked. Throws ArgumentError.
backend::LaunchShape resolve_geometry(const KernelState& kernel, const Geometry& geometry);

/// Throws ArgumentError if `bytes` of dynamic shared memory do not fit beside the kernel's static.
void check_shared_memory(const KernelState& kernel, std::size_t bytes);

}  // namespace kernsmith::detail

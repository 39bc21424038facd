#pragma once

#include <functional>

#include "backend/cpu/check/launch_memory.hpp"

namespace kernsmith::backend::cpu {

/// What a checked program calls in place of the usual.
extern const ks_host_calls checked_calls;

/// Runs the blocks one by one through `run_block`, which reads `addresses` and returns the cause of a fault.
/// Throws CheckError.
void run_checked(const HostFunction& function, const LaunchShape& shape, std::span<const Argument> arguments,
                 std::span<std::uint64_t> addresses,
                 const std::function<std::optional<std::string>(std::uint64_t)>& run_block);

}  // namespace kernsmith::backend::cpu

#pragma once

#include <kernsmith/device_info.hpp>

namespace kernsmith::detail {

/// What to give `Program::compile` to fill the cache for a device, if possible without opening it.
std::string compile_target(const DeviceInfo& device);

}  // namespace kernsmith::detail

#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/driver.hpp"

namespace kernsmith::backend::opencl {

/// Compiles with the device's driver, to its own binary.
std::unique_ptr<Compiler> make_compiler(const Context& context, const DeviceInfo& info);

}  // namespace kernsmith::backend::opencl

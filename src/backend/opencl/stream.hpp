#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/driver.hpp"

namespace kernsmith::backend::opencl {

std::unique_ptr<Stream> make_stream(const Context& context);

}  // namespace kernsmith::backend::opencl

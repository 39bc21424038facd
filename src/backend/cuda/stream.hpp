#pragma once

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace kernsmith::backend::cuda {

std::unique_ptr<Stream> make_stream(const Context& context);

}  // namespace kernsmith::backend::cuda

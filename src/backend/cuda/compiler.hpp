#pragma once

#include "backend/backend.hpp"

namespace kernsmith::backend::cuda {

/// Compiles with NVRTC, to a cubin for `architecture`, such as "sm_90". Messages call the target `name`.
std::unique_ptr<Compiler> make_compiler(std::string architecture, std::string name);

}  // namespace kernsmith::backend::cuda

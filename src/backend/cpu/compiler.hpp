#pragma once

#include "backend/backend.hpp"

namespace kernsmith::backend::cpu {

/// Compiles with the host's C++ compiler, into a shared library. `processor` identifies what -march=native means.
std::unique_ptr<Compiler> make_compiler(std::string processor);

}  // namespace kernsmith::backend::cpu

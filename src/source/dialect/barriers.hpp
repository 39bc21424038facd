#pragma once

#include "source/dialect/divergence.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// OpenCL requires every thread of a block at each barrier. Where only some threads of `function` return
/// before one, this rewrites it so that they skip the work and still meet the barriers.
/// Returns the error message if it cannot; otherwise nothing.
std::string keep_threads_at_barriers(Declaration& function, const Callees& callees, const Target& target);

}  // namespace kernsmith::source

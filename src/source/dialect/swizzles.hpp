#pragma once

#include "source/declaration.hpp"

namespace kernsmith::source {

/// Turns OpenCL's lane selections, such as `.xy`, `.s3` and `.hi`, into calls of member functions, and returns the
/// macro KS_SWIZZLES that declares those in the vector type. A struct with a field of such a name gets them too.
std::string rewrite_swizzles(Declarations& declarations);

}  // namespace kernsmith::source

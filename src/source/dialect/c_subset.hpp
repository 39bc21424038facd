#pragma once

#include "source/dialect/dialects.hpp"

namespace kernsmith::source {

/// Respells a declaration of CUDA source as OpenCL C, token by token: casts, keywords, literals, the math library,
/// and the names that OpenCL reserves. Address spaces and variables are left for later.
void respell_as_c(Declaration& declaration, const Names& declared, const Target& target);

/// Makes struct, union and enum tags usable as type names, as they are in C++, and struct fields' pointers global.
/// `aliased` holds the names that already have a typedef.
void complete_c_types(Declaration& declaration, Names& aliased);

}  // namespace kernsmith::source

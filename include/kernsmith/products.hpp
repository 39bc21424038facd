#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith {

/// NumPy's `a @ b`: the last two axes are matrices, the others broadcast, and a 1-D operand is a vector.
/// It uses cuBLAS, CLBlast or OpenBLAS where present, in the full precision of the type.
Array matmul(const Array& a, const Array& b);

/// NumPy's `dot`: the sum over the last axis of `a` and the last but one of `b`. For two vectors it is one fused
/// reduction, as accurate as `sum`.
Array dot(const Array& a, const Array& b);

}  // namespace kernsmith

#pragma once

#include "convert.hpp"

namespace kernsmith::python {

/// A number of Python's stays a number, and takes the type of the array `beside` it. A NumPy scalar keeps its own type,
/// and data of the host's goes to that array's device. Without an array beside it, everything becomes one.
Operand operand_of(nb::handle object, const Array* beside);

/// Writes `result` to `out` and returns that, unless it is None. Throws if that would change the kind of number.
nb::object deliver(Array result, nb::handle out);

KERNSMITH_OBJECT(Result, "Array");
KERNSMITH_OBJECT(Out, "Array");

}  // namespace kernsmith::python

#pragma once

#include <kernsmith/array.hpp>

#include "array/node.hpp"

namespace kernsmith::detail {

/// `value` as an expression on the device of `target`, which broadcasts to `shape`, the part of it being written.
/// Throws ArgumentError if it cannot be written there. `value` is let go, so that the write need not evaluate it.
NodePtr value_to_write(const View& target, const Shape& shape, Operand& value);

}  // namespace kernsmith::detail

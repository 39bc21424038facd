#pragma once

#include <functional>
#include <kernsmith/array.hpp>

#include "solvers/linalg/tridiagonal/factors.hpp"

namespace kernsmith::linalg::detail {

/// Solves with one matrix on one device, in one type. `from` and `to` are contiguous, of shape (outer, n, inner), and
/// may be the same.
using Sweeper = std::function<void(const Array& from, const Array& to)>;

/// For CPUs: a thread goes down and up some lines.
Sweeper line_sweeper(const Factors& factors, DType dtype, const Device& device);

/// For GPUs: a block holds a tile of some lines in registers.
Sweeper tile_sweeper(const Factors& factors, DType dtype, const Device& device);

/// Throws ArgumentError if one does not fit the type.
Array upload_coefficients(const std::vector<double>& numbers, DType dtype, const Device& device);

}  // namespace kernsmith::linalg::detail

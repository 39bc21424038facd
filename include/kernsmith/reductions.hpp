#pragma once

#include <kernsmith/array.hpp>

/// Reductions and running totals, with NumPy 2's result types. A pending operand is computed inside their kernel, and
/// never stored. Floating sums and products are accumulated in float64 where the device has it. On one device, the
/// same input always gives the same bits.
namespace kernsmith {

/// With `keepdims`, the reduced axes stay, with extent 1.
Array sum(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array prod(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array mean(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array any(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array all(const Array& x, const Axes& axes = {}, bool keepdims = false);

/// NaN wins. These four throw ArgumentError for an empty axis.
Array min(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array max(const Array& x, const Axes& axes = {}, bool keepdims = false);
/// The first position of the extreme, counted in C order over the reduced axes.
Array argmin(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array argmax(const Array& x, const Axes& axes = {}, bool keepdims = false);

/// The squares about the mean, divided by their number less `ddof`. It reads `x` twice.
Array var(const Array& x, const Axes& axes = {}, bool keepdims = false, std::int64_t ddof = 0);
Array stddev(const Array& x, const Axes& axes = {}, bool keepdims = false, std::int64_t ddof = 0);

/// Without an axis, over all elements in C order, as a 1-D array.
Array cumsum(const Array& x, std::optional<int> axis = {});
Array cumprod(const Array& x, std::optional<int> axis = {});

}  // namespace kernsmith

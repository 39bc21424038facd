#pragma once

#include <kernsmith/array.hpp>

/// Sorting, searching and counting, with NumPy's meaning. Positions and counts are int64.
namespace kernsmith {

/// Ascending, with NaN last, and complex numbers by their real and then their imaginary parts. Both are stable.
Array sort(const Array& x, int axis = -1);
Array argsort(const Array& x, int axis = -1);

/// Where each of `values` would go in the 1-D array `sorted`: before its equals, or with `right` after them.
/// The result is pending.
Array searchsorted(const Array& sorted, const Array& values, bool right = false);

/// How often each number occurs in the 1-D integer array `x`. It waits for the device, to learn the largest.
/// Throws ArgumentError for a negative one.
Array bincount(const Array& x, std::int64_t minlength = 0);
/// The sum of the weights for each number, in float64. Its last bits may differ from run to run.
Array bincount(const Array& x, const Array& weights, std::int64_t minlength = 0);

struct Histogram {
  Array counts;
  /// One more than the counts. A bin holds its lower edge, and the last one also its upper edge.
  Array edges;
};

/// Equal bins over `range`, which by default runs from the least element to the greatest, and must be finite.
/// Elements outside it, and NaN, are not counted.
Histogram histogram(const Array& x, std::int64_t bins = 10, std::optional<std::pair<double, double>> range = {});
/// With the given 1-D edges, which must not fall.
Histogram histogram(const Array& x, const Array& edges);

}  // namespace kernsmith

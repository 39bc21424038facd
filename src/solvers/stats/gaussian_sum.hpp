#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::stats::detail {

/// Ascending places, with weights of at most 1 or none.
struct Sources {
  Array places;
  std::optional<Array> weights;
};

/// In bandwidths, where a term of this type ends.
double reach_of(DType dtype);

/// At each of the 1-D `points`, `factor` times the sum of weight * exp(-(distance / bandwidth)^2 / 2).
Array gaussian_sum(const Sources& sources, const Array& points, bool are_sorted, double bandwidth, double factor,
                   DType dtype);

}  // namespace kernsmith::stats::detail

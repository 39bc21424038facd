#pragma once

#include <cstdint>
#include <vector>

#include "solvers/imaging/kernels/records.h"

/// A subset has few speckles and eight unknowns, so by chance it matches well somewhere in any image. What tells a true
/// match is that many others bear it out.
namespace kernsmith::imaging::detail {

/// The points of a grid that have converged, but whose patch of points with one smooth motion is smaller than chance
/// makes them. `size` is a subset's side.
std::vector<std::int32_t> isolated_on_grid(const std::vector<ks_point>& points, const std::vector<ks_anchor>& anchors,
                                           std::int64_t columns, int size, int step);

/// All scattered points that have converged, if they are no more of those in the frame than chance gives; else none.
std::vector<std::int32_t> isolated_among_scattered(const std::vector<ks_point>& points,
                                                   const std::vector<ks_anchor>& anchors);

}  // namespace kernsmith::imaging::detail

#pragma once

#include <algorithm>
#include <kernsmith/device.hpp>
#include <kernsmith/dtype.hpp>
#include <kernsmith/geometry.hpp>

/// The shapes and sizes of launches.
namespace kernsmith::solvers {

/// How many numbers of this type the `reals` of common/lanes.h should hold.
int lane_count(DType real, const Device& device);

/// The most threads that a block of any kernel can have, given its launch bounds.
int most_block_threads(const Device& device);

/// For `count` teams of common/team.h, whose KS_TEAM is `team_size(device)`.
int team_size(const Device& device);
Geometry teams(std::int64_t count, const Device& device);

/// Calls `launch(first, count)` for runs of items whose work is short, given the operations that one costs. A run has
/// at least `least`.
template <class Launch>
void in_runs(std::int64_t items, double cost, std::int64_t least, const Device& device, const Launch& launch) {
  const double budget = 2e9 * device.info().compute_units;
  const auto most = std::max(least, static_cast<std::int64_t>(std::min(budget / std::max(cost, 1.0), 0x1p30)));
  for (std::int64_t first = 0; first < items; first += most) launch(first, std::min(most, items - first));
}

}  // namespace kernsmith::solvers

#include "solvers/scattering/split.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::scattering {
namespace {

// One thread's steps. This also bounds the rounding error of its sums.
constexpr double max_steps = 1 << 15;
constexpr double max_directions = 1 << 30, max_evaluations = 1e14;
constexpr double launch_seconds = 0.02, seconds_per_result = 1e-9;

double directions_at(const Definition& model, const Form& form, const Extent& extent, double q) {
  if (!form.averages) return extent.jitter_points;
  const double degree = KS_DEGREE(q * extent.width, form.dtype == DType::Float64);
  const double longitudes = model.angles == 3 ? std::floor(degree / form.sectors) + 1 : 1;
  return longitudes * rule_size(form, q * extent.diameter) / form.lanes;
}

// The steps of one q that is cut as in ks_share_of: those of each thread, and of all.
std::pair<double, double> steps_of(double directions, const Extent& extent, double slices) {
  const double stride = std::min(slices, directions), runs = std::min(std::floor(slices / stride), extent.mesh_points);
  const double run = extent.spin_states * (std::ceil(extent.mesh_points / runs) + extent.lengths + 1);
  return {std::ceil(directions / stride) * run, directions * runs * run + slices};
}

}  // namespace

int rule_size(const Form& form, double phase) {
  int count = form.smallest_rule;
  while (4 * count <= KS_DEGREE(phase, form.dtype == DType::Float64)) count = ks_next_rule(count, form.smallest_rule);
  return count;
}

Split choose_split(const Definition& model, const Form& form, const Extent& extent, const Grid& grid, std::size_t sets,
                   const DeviceInfo& device) {
  const bool is_gpu = form.block > 1;
  const double step = form.cost * (is_gpu ? 150e-9 : 20e-9) * (form.dtype == DType::Float64 ? 2 : 1);
  const double at_once = device.compute_units * (is_gpu ? 256.0 : 1.0);
  const int per_thread = form.averages ? 1 : form.lanes;
  const auto results = static_cast<double>(sets * grid.size());
  const double teams = static_cast<double>(sets) * std::ceil(static_cast<double>(grid.size()) / per_thread);
  const double most = directions_at(model, form, extent, grid.largest());
  const double usual = directions_at(model, form, extent, grid.mean());
  const double totals = extent.jitter_points * extent.mesh_points * std::max(extent.lengths, 1.0);
  const double evaluations =
      std::max(teams * form.lanes * steps_of(usual, extent, 1).second, static_cast<double>(sets) * totals);
  if (most > max_directions || evaluations > max_evaluations) {
    fail<ArgumentError>(
        "{} would take {:.1e} evaluations, with {:.1e} directions at its largest q; the limits are "
        "1e14 and 2^30. Take smaller sizes, fewer points in the distributions, or less q",
        printable(model.name), evaluations, most);
  }

  Split best;
  double shortest = INFINITY, throughput_time = 0;
  for (int power = 0; power < 30; ++power) {
    const double slices = 1 << power, parts = std::ceil(slices / form.block);
    const double longest = std::max(steps_of(most, extent, slices).first, totals / (4 * parts * form.block));
    const double busy = teams * steps_of(usual, extent, slices).second * step / at_once;
    const double time = longest * step + busy + parts * results * seconds_per_result;
    if (longest > max_steps && longest > 2 * extent.spin_states * (extent.lengths + 2) && power < 29) continue;
    if (time < shortest) {
      best = {std::min(power, std::countr_zero(static_cast<unsigned>(form.block))), static_cast<int>(parts)};
      shortest = time, throughput_time = busy;
    }
    if (parts * results * seconds_per_result > shortest) break;
  }
  const std::size_t tile = static_cast<std::size_t>(form.block >> best.spread) * per_thread;
  best.tiles = static_cast<int>((grid.size() + tile - 1) / tile);
  best.blocks = static_cast<std::int64_t>(sets) * best.parts * (best.tiles + 1);
  // A launch on a CPU can be interrupted, and no display waits for it.
  const double launches = device.is_gpu ? std::ceil(throughput_time / launch_seconds) : 1;
  const auto even = static_cast<std::int64_t>(std::ceil(static_cast<double>(best.blocks) / launches));
  best.blocks_per_launch = std::clamp<std::int64_t>(even, 8LL * device.compute_units, 1 << 23);
  return best;
}

}  // namespace kernsmith::scattering

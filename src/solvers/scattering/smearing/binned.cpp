// sasmodels' rules in 1-D: the model is evaluated at the data's own q, extended at both ends, and each value stands
// for its bin.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "solvers/scattering/smearing/smearing.hpp"

namespace kernsmith::scattering {
namespace {

constexpr double least_deviation = 1e-8, max_extension = 1e6;
constexpr std::size_t max_weights = 1 << 27;
constexpr int slit_centers = 30;

// The weights of adjacent bins.
struct Band {
  std::size_t first = 0;
  std::vector<double> weights;
};

class Binned final : public Smearing {
 public:
  Binned(std::vector<double> q, std::vector<Band> bands)
      : Smearing(bands.size()), grid_(std::move(q)), bands_(std::move(bands)) {}

  std::size_t grid_size() const override { return grid_.size(); }

  std::vector<double> apply(const Curves& curves) override {
    const std::vector<double> rows = curves.on(grid_);
    std::vector<double> result;
    result.reserve(curves.problems.size() * size());
    for (auto row = rows.begin(); row != rows.end(); row += static_cast<std::ptrdiff_t>(grid_.size())) {
      for (const Band& band : bands_) {
        result.push_back(std::transform_reduce(band.weights.begin(), band.weights.end(),
                                               row + static_cast<std::ptrdiff_t>(band.first), 0.0));
      }
    }
    return result;
  }

 private:
  Grid grid_;
  std::vector<Band> bands_;
};

// Adds points from `from` to `to`, the former left out, in even steps of at most `step`; of its logarithm for a slit.
void extend(std::vector<double>& grid, double from, double to, double step, bool is_geometric) {
  const double distance = is_geometric ? std::abs(std::log(to) - std::log(from)) : std::abs(to - from);
  const double count = step > 0 ? std::ceil(distance / step) : 15;
  if (!(count <= max_extension)) {
    fail<ArgumentError>(
        "the resolution reaches from q = {:g} to {:g}, which is {:g} of the data's steps; sasmodels' "
        "rule takes at most 1e6 here. The converged accuracy has no such limit",
        from, to, count);
  }
  for (int i = 1; i < count; ++i)
    grid.push_back(is_geometric ? from * std::pow(to / from, i / count) : from + (to - from) * (i / count));
  if (count > 0) grid.push_back(to);
}

std::vector<double> pinhole_grid(const Points& points, const std::vector<double>& sorted) {
  double low = INFINITY, high = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    low = std::min(low, points.q[i] - pinhole_below * points.dq[i]);
    high = std::max(high, points.q[i] + pinhole_above * points.dq[i]);
  }
  std::vector<double> grid = sorted;
  const std::size_t last = sorted.size() - 1, next = std::min<std::size_t>(last, 1);
  if (low + 2 * least_deviation < sorted[0]) extend(grid, sorted[0], low, sorted[next] - sorted[0], false);
  if (high - 2 * least_deviation > sorted[last])
    extend(grid, sorted[last], high, sorted[last] - sorted[last - next], false);
  return grid;
}

std::vector<double> slit_grid(const Points& points, const std::vector<double>& sorted) {
  if (sorted[0] == 0)
    fail<ArgumentError>("sasmodels' rule for a slit needs q above 0; the converged accuracy does not");
  double low = INFINITY, high = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double q = points.q[i], width = points.slit_width[i], length = points.slit_length[i];
    if (length == 0 && width > 0)
      fail<ArgumentError>("sasmodels has no rule for a slit with a width and no length; the converged accuracy has");
    low = std::min(low, q - width);
    high = std::max(high, std::sqrt((q + width) * (q + width) + length * length));
  }
  const double range = std::log(sorted.back()) - std::log(sorted[0]);
  const double step = range > 0 ? range / static_cast<double>(sorted.size() - 1) : std::numbers::ln10 / 10;
  std::vector<double> grid = sorted;
  if (low < sorted[0]) extend(grid, sorted[0], low > 0 ? low : excluded_part * sorted[0], step, true);
  if (high > sorted.back()) extend(grid, sorted.back(), high, step, true);
  return grid;
}

std::size_t position(const std::vector<double>& sorted, double value) {
  return std::ranges::lower_bound(sorted, value) - sorted.begin();
}

Band pinhole_band(const std::vector<double>& grid, const std::vector<double>& edges, double q, double deviation) {
  Band band{position(grid, q - pinhole_below * deviation), {}};
  const auto below = [&](std::size_t edge) { return std::erf((edges[edge] - q) / (std::numbers::sqrt2 * deviation)); };
  double before = below(band.first), sum = 0;
  for (std::size_t i = band.first; i < grid.size() && grid[i] <= q + pinhole_above * deviation; ++i) {
    const double after = below(i + 1);
    sum += band.weights.emplace_back(after - std::exchange(before, after));
  }
  if (!(sum > 0)) return {position(grid, q), {1}};
  for (double& weight : band.weights) weight /= sum;
  return band;
}

Band slit_band(const std::vector<double>& grid, const std::vector<double>& edges, double q, double length,
               double width) {
  if (length == 0) return {position(grid, q), {1}};
  Band band{std::max<std::size_t>(position(edges, q - width), 1) - 1, {}};
  const std::size_t end = std::min(position(edges, std::hypot(q + width, length)) + 1, grid.size());
  band.weights.resize(end - band.first);
  const int reach = width > 0 ? slit_centers : 0;
  for (int k = -reach; k <= reach; ++k) {
    const double center = q + k * width / slit_centers;
    const auto across = [&](std::size_t i) {
      const double edge = std::max(edges[band.first + i], 0.0);
      return std::sqrt(std::clamp(edge * edge - center * center, 0.0, length * length));
    };
    for (std::size_t i = 0; i < band.weights.size(); ++i)
      band.weights[i] += (across(i + 1) - across(i)) / (length * (2 * reach + 1));
  }
  return band;
}

}  // namespace

std::unique_ptr<Smearing> binned_smearing(const Points& points, bool is_slit) {
  std::vector<double> sorted = points.q;
  std::ranges::sort(sorted);
  std::vector<double> grid = is_slit ? slit_grid(points, sorted) : pinhole_grid(points, sorted);
  std::erase_if(grid, [&](double x) { return std::abs(x) < excluded_part * sorted[0]; });
  std::ranges::sort(grid);

  const std::size_t last = grid.size() - 1, next = std::min<std::size_t>(last, 1);
  std::vector<double> edges{grid[0] - 0.5 * (grid[next] - grid[0])};
  for (std::size_t i = 0; i < last; ++i) edges.push_back(0.5 * (grid[i] + grid[i + 1]));
  edges.push_back(grid[last] + 0.5 * (grid[last] - grid[last - next]));

  std::vector<Band> bands;
  std::size_t weights = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double q = points.q[i];
    bands.push_back(is_slit ? slit_band(grid, edges, q, points.slit_length[i], points.slit_width[i])
                            : pinhole_band(grid, edges, q, std::max(points.dq[i], least_deviation)));
    weights += bands.back().weights.size();
    if (weights > max_weights)
      fail<ArgumentError>("smearing {} points takes over 2^27 weights; take fewer", sorted.size());
  }
  for (double& x : grid) x = std::abs(x);
  return std::make_unique<Binned>(std::move(grid), std::move(bands));
}

}  // namespace kernsmith::scattering

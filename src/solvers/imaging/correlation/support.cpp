#include <cmath>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/solvers/imaging/filters.hpp>
#include <numeric>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/imaging/correlation/support.hpp"
#include "solvers/imaging/kernels/records.h"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging {

std::string_view name_of(Status status) {
  constexpr std::array names{"converged",  "not_converged", "low_correlation", "outside",
                             "no_texture", "masked",        "isolated"};
  return names.at(static_cast<std::size_t>(status));
}

namespace detail {

void check_match_options(const MatchOptions& options) {
  if (options.order != 1 && options.order != 3 && options.order != 5)
    fail<ArgumentError>("the order is {}; expected 1, 3 or 5", options.order);
  if (options.levels && (*options.levels < 1 || *options.levels > ks_most_levels))
    fail<ArgumentError>("levels is {}; expected 1 to {}", *options.levels, int{ks_most_levels});
  if (!(options.tolerance >= 1e-5 && options.tolerance <= 1))
    fail<ArgumentError>("the tolerance is {}; expected 1e-5 to 1 pixel", options.tolerance);
  if (options.max_iterations < 1 || options.max_iterations > 1000)
    fail<ArgumentError>("max_iterations is {}; expected 1 to 1000", options.max_iterations);
  if (options.min_correlation && !(std::abs(*options.min_correlation) <= 1))
    fail<ArgumentError>("the least correlation is {}; expected -1 to 1", *options.min_correlation);
}

Shape plane_of(const Array& image, std::string_view what) {
  const Extents extents = extents_of(image, what);
  const auto [shorter, longer] = std::minmax(extents.height, extents.width);
  if (shorter < 8 || longer > 1 << 20 || shorter * longer > 1 << 30) {
    fail<ArgumentError>("{} has shape {}; expected sides of 8 to 2^20 pixels, and at most 2^30 in all", what,
                        format_shape(image.shape()));
  }
  return {extents.height, extents.width};
}

std::optional<Array> weights_of(const std::optional<Region>& region, const std::optional<Array>& mask,
                                const Shape& plane, const Device& device) {
  if (!region && !mask) return {};
  const auto [x0, y0, x1, y1] = region.value_or(Region{0, 0, plane[1], plane[0]});
  if (x0 < 0 || y0 < 0 || x1 > plane[1] || y1 > plane[0] || x0 >= x1 || y0 >= y1) {
    fail<ArgumentError>("the region is {},{},{},{}; expected 0 <= x0 < x1 <= {} and 0 <= y0 < y1 <= {}", x0, y0, x1, y1,
                        plane[1], plane[0]);
  }
  Array weights = zeros(plane, DType::Float32, device);
  const std::vector<Index> inside{Slice{y0, y1}, Slice{x0, x1}};
  if (!mask) return device.queue().fill(weights[inside], 1), weights;
  if (plane_of(*mask, "the mask") != plane) {
    fail<ArgumentError>("the mask has shape {}; expected the image's, {}", format_shape(mask->shape()),
                        format_shape(plane));
  }
  check_device(*mask, device, "the mask");
  Array given = to_gray(*mask, {.dtype = DType::Float32});
  // A mask that was painted on a transparent layer.
  if (mask->ndim() == 3 && mask->shape()[2] % 2 == 0) given = given * (*mask)[{ellipsis, -1}].astype(DType::Float32);
  const auto least = min(given).item<double>(), most = max(given).item<double>();
  if (!(least >= 0) || !std::isfinite(most))
    fail<ArgumentError>("the mask holds {}; expected finite weights that are not negative", least >= 0 ? most : least);
  if (most > 0) weights.set(inside, given[inside] / most);
  return weights;
}

Support support_of(const std::optional<Array>& weights, const Shape& plane) {
  if (!weights) return {{0, 0, plane[1], plane[0]}, double(plane[0] * plane[1])};
  const auto extent = [&](int axis, std::int64_t& from, std::int64_t& to) {
    const std::vector<float> sums = sum(*weights, axis).to_vector<float>();
    const auto is_used = [](float value) { return value > 0; };
    from = std::find_if(sums.begin(), sums.end(), is_used) - sums.begin();
    to = sums.rend() - std::find_if(sums.rbegin(), sums.rend(), is_used);
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  };
  Support support;
  extent(0, support.box.x0, support.box.x1);
  support.weight = extent(1, support.box.y0, support.box.y1);
  if (support.weight == 0) fail<ArgumentError>("the mask leaves no pixel of the region");
  return support;
}

int levels_for(const Support& support, std::int64_t side, double weight) {
  const std::int64_t shorter = std::min(support.box.x1 - support.box.x0, support.box.y1 - support.box.y0);
  int count = 1;
  while (count < 5 && shorter >> count >= side && std::ldexp(support.weight, -2 * count) >= weight) ++count;
  return count;
}

}  // namespace detail
}  // namespace kernsmith::imaging

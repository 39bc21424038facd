#include <cmath>
#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>
#include <kernsmith/solvers/imaging/filters.hpp>
#include <kernsmith/solvers/imaging/tracking.hpp>
#include <unordered_map>

#include "base/errors.hpp"
#include "solvers/imaging/correlation/support.hpp"
#include "solvers/imaging/kernels.hpp"

namespace kernsmith::imaging {
namespace {

// Points that keep their distance, in cells of that size.
class SpacedPoints {
 public:
  explicit SpacedPoints(double distance) : distance_(distance), side_(std::llround(std::min(distance, 1e7)) + 1) {}

  bool add(std::int64_t x, std::int64_t y) {
    for (int k = 0; k < 9; ++k) {
      const auto [first, last] = cells_.equal_range(key(x / side_ + k % 3 - 1, y / side_ + k / 3 - 1));
      const auto is_near = [&](const auto& cell) {
        return std::hypot(cell.second.first - x, cell.second.second - y) < distance_;
      };
      if (std::any_of(first, last, is_near)) return false;
    }
    cells_.emplace(key(x / side_, y / side_), std::pair{x, y});
    return true;
  }

 private:
  static std::int64_t key(std::int64_t column, std::int64_t row) { return row * (1 << 22) + column; }

  double distance_;
  std::int64_t side_;
  std::unordered_multimap<std::int64_t, std::pair<std::int64_t, std::int64_t>> cells_;
};

Array filtered(const std::string& name, const Array& image) {
  const Device device = image.device();
  const std::int64_t height = image.shape()[0], width = image.shape()[1];
  const Array result = empty_like(image);
  const Kernel kernel = detail::Macros().kernel(name, {"features.cu"}, device);
  detail::in_bands(height, 200.0 * double(width), device, [&](std::int64_t first, std::int64_t count) {
    kernel(detail::pixel_threads(width, count, device), result, image, height, width, first);
  });
  return result;
}

}  // namespace

Array find_features(const Array& image, const FeatureOptions& options) {
  if (options.count < 1) fail<ArgumentError>("the count is {}; expected 1 or more", options.count);
  if (!(options.quality >= 0 && options.quality <= 1))
    fail<ArgumentError>("the quality is {}; expected 0 to 1", options.quality);
  if (!(options.min_distance >= 0)) fail<ArgumentError>("the distance is {}; expected 0 or more", options.min_distance);
  const Shape plane = detail::plane_of(image, "the image");
  const std::optional<Array> weights = detail::weights_of(options.region, options.mask, plane, image.device());
  Array peaks = filtered("peaks", filtered("strength", to_gray(image, {.dtype = DType::Float32})));
  if (weights) peaks = where(*weights > 0, peaks, 0);

  std::vector<std::pair<float, std::int64_t>> ranked;
  const std::vector<float> strengths = peaks.to_vector<float>();
  const double weakest = options.quality * std::ranges::max(strengths);
  for (std::int64_t i = 0; i < std::ssize(strengths); ++i) {
    if (strengths[i] > 0 && strengths[i] >= weakest) ranked.emplace_back(-strengths[i], i);
  }
  std::ranges::sort(ranked);
  SpacedPoints taken(options.min_distance);
  std::vector<float> points;
  for (const auto& [strength, place] : ranked) {
    const std::int64_t x = place % plane[1], y = place / plane[1];
    if (taken.add(x, y)) points.insert(points.end(), {float(x), float(y)});
    if (std::ssize(points) / 2 == options.count) break;
  }
  return asarray(points.data(), DType::Float32, {std::ssize(points) / 2, 2}, image.device());
}

}  // namespace kernsmith::imaging

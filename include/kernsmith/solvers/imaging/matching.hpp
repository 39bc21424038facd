#pragma once

#include <kernsmith/array.hpp>
#include <string_view>

/// What correlation of whole images, correlation of subsets and tracking have in common.
namespace kernsmith::imaging {

/// The pixels with x0 <= x < x1 and y0 <= y < y1.
struct Region {
  std::int64_t x0 = 0;
  std::int64_t y0 = 0;
  std::int64_t x1 = 0;
  std::int64_t y1 = 0;
};

/// What became of a frame or a point. Unless it is Converged, its displacements and strains are NaN.
enum class Status : std::uint8_t {
  Converged,
  NotConverged,    ///< The steps did not fall below the tolerance.
  LowCorrelation,  ///< What was found does not look like the reference.
  Outside,         ///< Too much of it has left the frame.
  NoTexture,       ///< The reference has nothing there that fixes the motion in every direction.
  Masked,          ///< The point, or half of its subset, is not in the mask.
  Isolated,        ///< Too few other points bear its match out.
};

/// Such as "converged" or "low_correlation".
std::string_view name_of(Status status);
using kernsmith::name_of;

struct MatchOptions {
  /// The part of the reference that is followed. With both, it is what they share.
  std::optional<Region> region = {};
  /// Of the reference's size: bools, or weights that are not negative.
  std::optional<Array> mask = {};
  /// Of the B-spline through the frame: 1, 3 or 5.
  int order = 3;
  /// Of the pyramid, each half the size of the last. By default up to 5, as far as the region has pixels for them.
  std::optional<int> levels = {};
  /// The iteration ends with a step that moves no point by more pixels than this.
  double tolerance = 1e-3;
  /// At each level.
  int max_iterations = 50;
  /// The least zero-normalized cross-correlation that counts as a match; by default 0.5 for a whole region and 0.8 for
  /// a subset.
  std::optional<double> min_correlation = {};
};

}  // namespace kernsmith::imaging

#pragma once

#include <kernsmith/solvers/imaging/matching.hpp>

/// Which pixels of the reference are followed.
namespace kernsmith::imaging::detail {

/// The height and width of an image. Throws ArgumentError, which calls it `what`, if it is too small or too large.
Shape plane_of(const Array& image, std::string_view what);

/// Throws ArgumentError for options that cannot be, whatever the image.
void check_match_options(const MatchOptions& options);

/// The region and the mask together as float32 weights up to 1; nothing if there is neither.
std::optional<Array> weights_of(const std::optional<Region>& region, const std::optional<Array>& mask,
                                const Shape& plane, const Device& device);

struct Support {
  Region box;
  double weight = 0;
};
/// It waits for the device. Throws ArgumentError if there are none.
Support support_of(const std::optional<Array>& weights, const Shape& plane);

/// As many levels, up to 5, as leave the last a box of that `side` and pixels of that `weight`.
int levels_for(const Support& support, std::int64_t side, double weight);

}  // namespace kernsmith::imaging::detail

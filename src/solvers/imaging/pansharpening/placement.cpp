#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/imaging/kernels/scene.h"
#include "solvers/imaging/pansharpening/piece.hpp"

namespace kernsmith::imaging::detail {

bool has_bands_last(const Array& bands, std::optional<int> band_axis) {
  if (bands.ndim() != 3 || is_complex(bands.dtype())) {
    fail<ArgumentError>(
        "the bands are {} of shape {}; expected real numbers of (bands, height, width) or (height, "
        "width, bands)",
        name_of(bands.dtype()), format_shape(bands.shape()));
  }
  const int axis = band_axis.value_or(bands.shape()[2] < bands.shape()[0] ? 2 : 0);
  if (axis != 0 && axis != 2 && axis != -1) fail<ArgumentError>("the axis of the bands is {}; expected 0 or 2", axis);
  return axis != 0;
}

void check_band_count(std::int64_t count) {
  if (count < 1 || count > 1024) fail<ArgumentError>("there are {} bands; expected 1 to 1024", count);
}

std::array<Placement, 2> placements_of(const Shape& band_plane, const Shape& pan_plane,
                                       const PansharpenOptions& options) {
  constexpr std::int64_t most = 1 << 20;
  for (const std::int64_t side : {band_plane[0], band_plane[1], pan_plane[0], pan_plane[1]}) {
    if (side >= 1 && side <= most) continue;
    fail<ArgumentError>("the bands have {} pixels and the pan band {}; expected sides of 1 to 2^20",
                        format_shape(band_plane), format_shape(pan_plane));
  }
  const std::array by_shape{double(pan_plane[0]) / double(band_plane[0]), double(pan_plane[1]) / double(band_plane[1])};
  const double slack = by_shape[0] / double(band_plane[0]) + by_shape[1] / double(band_plane[1]);
  if (!options.ratio && std::abs(by_shape[0] - by_shape[1]) > slack) {
    fail<ArgumentError>(
        "bands of {} pixels and a pan band of {} do not cover the same ground; give the ratio, or the "
        "axis of the bands",
        format_shape(band_plane), format_shape(pan_plane));
  }
  std::array<Placement, 2> placements;
  for (int axis = 0; axis < 2; ++axis) {
    const double ratio = options.ratio.value_or(by_shape)[axis];
    if (!(ratio >= 0.999 && ratio <= 1024)) {
      fail<ArgumentError>(
          "there are {:g} pan pixels to a pixel of the bands; expected 1 to 1024, so the finer grid "
          "for the pan band",
          ratio);
    }
    const double offset = options.offset ? (*options.offset)[axis] : (1 / ratio - 1) / 2;
    if (!(offset < double(band_plane[axis]) && offset + double(pan_plane[axis]) / ratio > 0)) {
      fail<ArgumentError>("the pan band starts at {} {:g} of the bands, and so does not overlap them",
                          axis == 0 ? "row" : "column", offset);
    }
    placements[axis] = {std::llround(std::ldexp(offset, ks_fraction_bits)),
                        std::llround(std::ldexp(1 / ratio, ks_fraction_bits))};
  }
  return placements;
}

std::pair<std::int64_t, std::int64_t> rows_under(const Placement& rows, std::int64_t first, std::int64_t end,
                                                 std::int64_t count) {
  const auto row = [&](std::int64_t pan_row, int beyond) {
    return std::clamp<std::int64_t>(((rows.origin + pan_row * rows.pace) >> ks_fraction_bits) + beyond, 0, count - 1);
  };
  return {row(first, -1), row(end - 1, 2) + 1};
}

Piece& Piece::starting_at(std::int64_t pan_row, std::int64_t band_row) {
  placements[0].origin += pan_row * placements[0].pace - (band_row << ks_fraction_bits);
  return *this;
}

}  // namespace kernsmith::imaging::detail

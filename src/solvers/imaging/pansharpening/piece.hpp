#pragma once

#include "solvers/imaging/pansharpening/moments.hpp"

namespace kernsmith::imaging::detail {

/// Along one axis, pan pixel i lies at origin + i * pace in the bands, both in the kernels' fixed point.
struct Placement {
  std::int64_t origin = 0;
  std::int64_t pace = 0;
};

/// As PansharpenOptions has it. Throws ArgumentError for an array that is no stack of bands.
bool has_bands_last(const Array& bands, std::optional<int> band_axis);

/// Throws ArgumentError unless it is from 1 to 1024.
void check_band_count(std::int64_t count);

/// For y and x, from the options or else the shapes. Throws ArgumentError.
std::array<Placement, 2> placements_of(const Shape& band_plane, const Shape& pan_plane,
                                       const PansharpenOptions& options);

/// The rows of the bands, of `count`, that the pan rows from `first` up to `end` read. There is at least one.
std::pair<std::int64_t, std::int64_t> rows_under(const Placement& rows, std::int64_t first, std::int64_t end,
                                                 std::int64_t count);

/// Rows of the pan band, with the rows of the bands that they read.
struct Piece {
  /// (bands, height, width), with the bands first or last in memory.
  Array bands;
  Array pan;
  std::array<Placement, 2> placements;
  std::optional<double> nodata, pan_nodata;

  /// Says that its first rows are these of the grids that `placements` was made for.
  Piece& starting_at(std::int64_t pan_row, std::int64_t band_row);
};

Moments moments_of(const Piece& piece);

bool can_hold(DType dtype, std::optional<double> nodata);
/// What marks a missing pixel of a result of that type. Throws ArgumentError if it cannot hold `nodata`.
double fill_for(DType dtype, std::optional<double> nodata);

/// Writes (bands, height, width) in either layout, of a type that kernels write. With a `fill`, no other pixel gets
/// that value.
void inject(const Array& result, const Piece& piece, const Components& components, std::optional<double> fill);

}  // namespace kernsmith::imaging::detail

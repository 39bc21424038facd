#pragma once

#include <Eigen/Geometry>
#include <kernsmith/solvers/imaging/pansharpening.hpp>

#include "io/image/tiff.hpp"

namespace kernsmith::imaging::detail {

/// Where a GeoTIFF's pixels lie on a map.
struct Georeference {
  /// From the column and row of a pixel's center.
  Eigen::Affine2d to_map;
  /// The coordinate system's EPSG code, or 0 if it has none.
  int system = 0;
  /// The parameters of one that has none.
  std::vector<double> parameters;

  /// Nothing unless the tags give a regular grid.
  static std::optional<Georeference> of(const io::TiffTags& tags);
};

/// Sets the ratio and the offset. `pan_plane` is (height, width), and `names` says which files are meant. Throws
/// ArgumentError if the grids are in other coordinate systems, or are turned against each other.
void place_on_bands(PansharpenOptions& options, const Georeference& pan, const Georeference& bands,
                    const Shape& pan_plane, const std::string& names);

}  // namespace kernsmith::imaging::detail

#include "solvers/imaging/pansharpening/georeference.hpp"

#include "base/errors.hpp"

namespace kernsmith::imaging::detail {
namespace {

enum GeoKey : std::uint16_t { RasterType = 1025, GeographicSystem = 2048, ProjectedSystem = 3072 };

// After a header of four numbers, a key is its name, the tag that holds its values or 0, their count, and its value.
int geo_key(const std::vector<std::uint16_t>& keys, GeoKey name) {
  for (std::size_t at = 4; at + 3 < keys.size(); at += 4) {
    if (keys[at] == name && keys[at + 1] == 0) return keys[at + 3];
  }
  return 0;
}

}  // namespace

std::optional<Georeference> Georeference::of(const io::TiffTags& tags) {
  Eigen::Affine2d to_map = Eigen::Affine2d::Identity();
  if (const auto& m = tags.transformation; m.size() == 16) {
    to_map.affine() << m[0], m[1], m[3], m[4], m[5], m[7];
  } else if (const auto& tie = tags.tie_points; tie.size() >= 6 && tags.pixel_scale.size() >= 2) {
    const double across = tags.pixel_scale[0], down = -tags.pixel_scale[1];
    to_map.affine() << across, 0, tie[3] - tie[0] * across, 0, down, tie[4] - tie[1] * down;
  } else {
    return {};
  }
  if (!to_map.affine().allFinite() || to_map.linear().determinant() == 0) return {};
  constexpr int pixel_is_point = 2, user_defined = 32767;
  if (geo_key(tags.keys, RasterType) != pixel_is_point) to_map.translate(Eigen::Vector2d(0.5, 0.5));
  const int projected = geo_key(tags.keys, ProjectedSystem);
  const int system = projected != 0 ? projected : geo_key(tags.keys, GeographicSystem);
  return Georeference{to_map, system == user_defined ? 0 : system, tags.key_doubles};
}

void place_on_bands(PansharpenOptions& options, const Georeference& pan, const Georeference& bands,
                    const Shape& pan_plane, const std::string& names) {
  if (pan.system != bands.system && pan.system != 0 && bands.system != 0) {
    fail<ArgumentError>("{} have different coordinate systems, EPSG:{} and EPSG:{}; reproject one first", names,
                        pan.system, bands.system);
  }
  if (pan.system == 0 && bands.system == 0 && !bands.parameters.empty() && !pan.parameters.empty() &&
      pan.parameters != bands.parameters)
    fail<ArgumentError>(
        "{} have coordinate systems with different parameters; reproject one first, or give the ratio and the offset",
        names);
  const Eigen::Affine2d to_bands = bands.to_map.inverse() * pan.to_map;
  const double drift =
      std::abs(to_bands(0, 1)) * double(pan_plane[0]) + std::abs(to_bands(1, 0)) * double(pan_plane[1]);
  if (!(drift < 0.01 && to_bands(0, 0) > 0 && to_bands(1, 1) > 0))
    fail<ArgumentError>("the grids of {} are turned or flipped against each other; resample one first", names);
  options.ratio = {1 / to_bands(1, 1), 1 / to_bands(0, 0)};
  options.offset = {to_bands(1, 2), to_bands(0, 2)};
}

}  // namespace kernsmith::imaging::detail

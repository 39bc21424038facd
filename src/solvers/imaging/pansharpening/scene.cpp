#include "solvers/imaging/pansharpening/scene.hpp"

#include <future>
#include <kernsmith/io.hpp>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/shapes.hpp>

#include "base/text.hpp"
#include "io/load.hpp"
#include "io/refusal.hpp"
#include "solvers/imaging/pansharpening/georeference.hpp"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging::detail {
namespace {

Array as_planes(const Array& image, bool has_bands_last) {
  if (image.ndim() == 2) return readable(image).reshape({1, image.shape()[0], image.shape()[1]});
  return has_bands_last ? readable(image).transpose({2, 0, 1}) : readable(image);
}

void check_alike(const BandFile& first, const BandFile& other, bool compares_nodata) {
  const std::string names = fmt::format("'{}' and '{}'", other.path, first.path);
  if (other.plane != first.plane || other.dtype != first.dtype) {
    fail<ArgumentError>("{} are {} of {} and {} of {}; expected bands of one type and size", names,
                        name_of(other.dtype), format_shape(other.plane), name_of(first.dtype),
                        format_shape(first.plane));
  }
  const auto mark = [](const BandFile& file) {
    return file.tags.nodata ? fmt::format("{}", *file.tags.nodata) : "none";
  };
  if (compares_nodata && mark(other) != mark(first))
    fail<ArgumentError>("{} mark missing pixels with {} and {}; give the nodata to use", names, mark(other),
                        mark(first));
  const auto theirs = Georeference::of(other.tags), ours = Georeference::of(first.tags);
  if (!theirs || !ours) return;
  PansharpenOptions found;
  place_on_bands(found, *theirs, *ours, first.plane, names);
  for (int axis = 0; axis < 2; ++axis) {
    if (std::abs((*found.offset)[axis]) + std::abs((*found.ratio)[axis] - 1) * double(first.plane[axis]) > 0.01)
      fail<ArgumentError>("{} lie on different grids; resample one first", names);
  }
}

// Landsat's older files have a margin of zeros that they do not declare.
bool has_black_corners(BandFile& file) {
  const auto ends = [&](std::int64_t row) {
    const Array line = file.rows(row, row + 1);
    return !any(line[{ellipsis, 0}]).item<bool>() && !any(line[{ellipsis, -1}]).item<bool>();
  };
  return ends(0) && ends(file.plane[0] - 1);
}

}  // namespace

BandFile::BandFile(const std::string& file_path, std::optional<int> band_axis, const Device& device)
    : path(file_path), device_(device) {
  if (io::ImageFile::is_tiff(path)) {
    file_.emplace(path);
    const Shape shape = file_->tiff()->shape();
    tags = file_->tiff()->tags(), dtype = file_->tiff()->dtype();
    plane = {shape[0], shape[1]}, count = shape.size() == 3 ? shape[2] : 1;
    io::naming_the_file("read", path, [&] { masks_ = file_->open_masks(); });
    if (masks_ && masks_->shape() != plane)
      fail<FileError>("cannot read '{}': its mask has shape {}", path, format_shape(masks_->shape()));
    band_axis = file_->page_count() > 1 ? 0 : 2;
  }
  if (!file_ || file_->page_count() > 1) {
    const Array image = load(path, device);
    if (image.ndim() < 2 || image.ndim() > 3 || is_complex(image.dtype())) {
      fail<FileError>("cannot read '{}': it holds {} of shape {}; expected one real band or several", path,
                      name_of(image.dtype()), format_shape(image.shape()));
    }
    whole_ = as_planes(image, image.ndim() == 3 && has_bands_last(image, band_axis));
    count = whole_->shape()[0], plane = {whole_->shape()[1], whole_->shape()[2]}, dtype = image.dtype();
    tags.claims_alpha = count % 2 == 0 && (path.ends_with(".png") || path.ends_with(".PNG"));
  }
  has_alpha_ = tags.claims_alpha && count > 1 && is_last_band_alpha();
  count -= int{has_alpha_};
}

// GDAL calls a fourth band of bytes alpha even if it is infrared.
bool BandFile::is_last_band_alpha() {
  const Array line = stored_rows(plane[0] / 2, plane[0] / 2 + 1)[-1].astype(DType::Float32);
  return mean((line == 0) | (line == 255) | (line == 65535)).item<double>() > 0.5;
}

Array BandFile::stored_rows(std::int64_t first, std::int64_t end) {
  if (whole_) return ascontiguousarray(whole_->slice(1, first, end));
  io::naming_the_file("read", path, [&] { file_->tiff()->read_rows(first, end - first, rows_); });
  return as_planes(io::to_device(rows_, device_), true);
}

Array BandFile::rows(std::int64_t first, std::int64_t end) {
  Array planes = stored_rows(first, end);
  const auto keep = [&](const Array& mask) {
    return ascontiguousarray(where(mask == 0, NAN, planes.slice(0, 0, count).astype(real_type_of({dtype}, device_))));
  };
  if (has_alpha_) planes = keep(planes[-1]);
  if (!masks_) return planes;
  io::naming_the_file("read", path, [&] { masks_->read_rows(first, end - first, rows_); });
  return keep(io::to_device(rows_, device_));
}

Scene::Scene(const std::vector<std::string>& band_paths, const std::string& pan_path, const PansharpenOptions& options,
             const Device& device)
    : pan(pan_path, {}, device) {
  if (pan.count != 1) fail<ArgumentError>("'{}' has {} bands; expected the pan band alone", pan_path, pan.count);
  check_band_count(std::ssize(band_paths));
  for (const std::string& path : band_paths) {
    band_count += bands.emplace_back(path, options.band_axis, device).count;
    check_alike(bands[0], bands.back(), !options.nodata);
  }
  check_band_count(band_count);
  PansharpenOptions placed = options;
  const auto fine = Georeference::of(pan.tags), coarse = Georeference::of(bands[0].tags);
  if (fine && coarse && !(options.ratio && options.offset)) {
    place_on_bands(placed, *fine, *coarse, pan.plane, fmt::format("'{}' and '{}'", pan_path, bands[0].path));
    if (options.ratio) placed.ratio = options.ratio;
    if (options.offset) placed.offset = options.offset;
  } else if (fine.has_value() != coarse.has_value() && !options.offset) {
    warn(fmt::format("'{}' has no georeferencing, so its corner is taken to meet the other's",
                     fine ? bands[0].path : pan_path));
  }
  placements_ = placements_of(bands[0].plane, pan.plane, placed);
  nodata = options.nodata ? options.nodata : bands[0].tags.nodata;
  pan_nodata = options.pan_nodata ? options.pan_nodata : options.nodata ? options.nodata : pan.tags.nodata;
  if (!nodata && has_black_corners(bands[0]))
    warn(fmt::format("'{}' is 0 in all corners and declares no nodata; if 0 marks missing pixels, give it as nodata",
                     bands[0].path));
}

Piece Scene::piece(std::int64_t first, std::int64_t end) {
  const auto under = rows_under(placements_[0], first, end, bands[0].plane[0]);
  std::vector<std::future<Array>> reads;
  reads.reserve(bands.size());
  for (BandFile& file : bands) {
    reads.push_back(std::async(reads.size() < 16 ? std::launch::async : std::launch::deferred,
                               [&file, under] { return file.rows(under.first, under.second); }));
  }
  const Array sharp = pan.rows(first, end)[0];
  std::vector<Array> planes;
  planes.reserve(reads.size());
  for (auto& read : reads) planes.push_back(read.get());
  Piece piece{planes.size() == 1 ? planes[0] : concatenate(planes), sharp, placements_, nodata, pan_nodata};
  return piece.starting_at(first, under.first);
}

}  // namespace kernsmith::imaging::detail

#pragma once

#include "io/image/image_file.hpp"
#include "solvers/imaging/pansharpening/piece.hpp"

namespace kernsmith::imaging::detail {

/// One file of bands. A TIFF of one page is read as it is needed, and anything else is held on the device.
class BandFile {
 public:
  BandFile(const std::string& path, std::optional<int> band_axis, const Device& device);

  /// As (bands, rows, width). With alpha or a mask they are floating, and NaN where that is 0.
  Array rows(std::int64_t first, std::int64_t end);

  std::string path;
  std::int64_t count = 1;
  Shape plane;
  DType dtype = DType::UInt8;
  io::TiffTags tags;

 private:
  Array stored_rows(std::int64_t first, std::int64_t end);
  bool is_last_band_alpha();

  Device device_;
  std::optional<io::ImageFile> file_;
  std::unique_ptr<io::TiffReader> masks_;
  bool has_alpha_ = false;
  io::HostArray rows_;
  std::optional<Array> whole_;
};

/// The files of a scene, which fit together. Throws ArgumentError and FileError.
class Scene {
 public:
  Scene(const std::vector<std::string>& band_paths, const std::string& pan_path, const PansharpenOptions& options,
        const Device& device);

  /// For those rows of the pan band. The files are read side by side.
  Piece piece(std::int64_t first, std::int64_t end);

  std::vector<BandFile> bands;
  BandFile pan;
  std::int64_t band_count = 0;
  std::optional<double> nodata, pan_nodata;

 private:
  std::array<Placement, 2> placements_;
};

}  // namespace kernsmith::imaging::detail

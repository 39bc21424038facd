#pragma once

#include <memory>
#include <optional>

#include "io/host_array.hpp"
#include "io/input_file.hpp"

/// All of these throw Refusal.
namespace kernsmith::io {

/// What a page says beyond its samples. The vectors are GeoTIFF's tags, and empty if it has none.
struct TiffTags {
  std::vector<double> pixel_scale = {}, tie_points = {}, transformation = {}, key_doubles = {};
  std::vector<std::uint16_t> keys = {};
  std::string key_text = {};
  /// As GDAL stores it.
  std::optional<double> nodata = {};
  bool is_rgb = false;
  /// Of the last sample.
  bool claims_alpha = false;
};

/// Reads any rows of a page, and holds one row of its strips or tiles at a time.
class TiffReader {
 public:
  /// `file` must outlive it. It starts at the first page.
  static std::unique_ptr<TiffReader> open(const InputFile& file);
  /// The same for the masks that GDAL keeps among the pages, which are 0 where pixels are missing.
  static std::unique_ptr<TiffReader> open_masks(const InputFile& file);
  virtual ~TiffReader() = default;

  /// Those with the first page's shape and type. Previews and masks do not count.
  virtual std::int64_t page_count() const = 0;
  virtual bool has_masks() const = 0;
  virtual void turn_to(std::int64_t page) = 0;

  /// (h, w) or (h, w, channels).
  virtual Shape shape() const = 0;
  virtual DType dtype() const = 0;
  virtual TiffTags tags() const = 0;
  /// Makes `rows` hold these rows, and reuses its memory.
  virtual void read_rows(std::int64_t first, std::int64_t count, HostArray& rows) = 0;
};

/// Writes one page in strips, whole or not at all. Also throws FileError.
class TiffWriter {
 public:
  static std::unique_ptr<TiffWriter> create(const std::string& path, DType dtype, const Shape& shape,
                                            const TiffTags& tags, bool compress);
  virtual ~TiffWriter() = default;

  /// The next whole rows, which it may overwrite.
  virtual void write_rows(std::vector<std::byte>& rows) = 0;
  virtual void commit() = 0;
};

/// Several pages make a first axis.
HostArray read_tiff(const InputFile& file);
void check_tiff_writable(DType dtype, const Shape& shape);
void write_tiff(const std::string& path, const HostArray& array);

}  // namespace kernsmith::io

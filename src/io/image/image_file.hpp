#pragma once

#include "io/image/tiff.hpp"
#include "io/npy_header.hpp"

/// Images that need not be in memory whole. All of these throw FileError.
namespace kernsmith::io {

/// A file of images that share a shape. A TIFF has its pages. An array is a stack if it has four axes, or three of
/// which the last is longer than 4. TIFF, and a stack in a .npy in C order, are read as they are needed.
class ImageFile {
 public:
  explicit ImageFile(const std::string& path);

  /// By its content. A pipe is none, since it can be read only once.
  static bool is_tiff(const std::string& path);

  std::int64_t page_count() const { return page_count_; }
  HostArray page(std::int64_t index);

  /// Null unless it is a TIFF. Call its members through `naming_the_file`.
  TiffReader* tiff() const { return tiff_.get(); }
  /// Null unless that TIFF has masks.
  std::unique_ptr<TiffReader> open_masks() const {
    return tiff_->has_masks() ? TiffReader::open_masks(*file_) : nullptr;
  }

 private:
  std::string path_;
  std::unique_ptr<InputFile> file_;
  std::unique_ptr<TiffReader> tiff_;
  /// Of one page, for a .npy.
  std::optional<NpyHeader> header_;
  HostArray whole_;
  std::int64_t page_count_ = 1;
};

}  // namespace kernsmith::io

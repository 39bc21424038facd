#pragma once

#include <tiffio.h>

#include "io/image/tiff.hpp"

namespace kernsmith::io {

/// libtiff's state for one file, with its messages kept apart from those of the process's other users of libtiff.
class TiffHandle {
 public:
  explicit TiffHandle(const InputFile& input);
  /// `descriptor` stays the caller's.
  TiffHandle(int descriptor, bool is_big);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle() = default;

  TIFF* get() const { return tiff_.get(); }

  /// Throws Refusal unless the last calls have `succeeded` and met no damage.
  void check(bool succeeded);

  /// A tag of the current page, or the format's default for it.
  template <class T>
  T field(ttag_t tag, T otherwise = {}) const {
    return TIFFGetFieldDefaulted(get(), tag, &otherwise), otherwise;
  }

  TiffTags tags() const;
  void set_tags(const TiffTags& tags);

 private:
  void open(const char* mode);
  static tmsize_t on_read(thandle_t handle, void* to, tmsize_t count);
  static tmsize_t on_write(thandle_t handle, void* from, tmsize_t count);

  const InputFile* input_ = nullptr;
  int output_ = -1;
  std::uint64_t position_ = 0, size_ = 0;
  /// A fault of the file itself, a sign of damaged pixels, and libtiff's last error.
  std::string fault_, damage_, error_;
  std::unique_ptr<TIFF, decltype(&TIFFCleanup)> tiff_{nullptr, TIFFCleanup};
};

}  // namespace kernsmith::io

#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::imaging {

namespace detail {
struct FramesState;
}

/// A handle to the images in one file: the pages of a TIFF, a stack in an array, or a single image. An array is a stack
/// if it has four axes, or three of which the last is longer than 4. TIFF and .npy are read an image at a time.
/// Safe from several threads, whose calls take turns. Throws FileError.
class Frames {
 public:
  explicit Frames(const std::string& path, const Device& device = Device::best());

  std::int64_t size() const;
  Array read(std::int64_t index) const;

 private:
  std::shared_ptr<detail::FramesState> state_;
};

/// As `load`, but a file of several pages is a FileError, since its first axis would pass for the rows.
Array load_image(const std::string& path, const Device& device = Device::best());

}  // namespace kernsmith::imaging

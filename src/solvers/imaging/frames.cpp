#include <kernsmith/io.hpp>
#include <kernsmith/solvers/imaging/frames.hpp>
#include <mutex>

#include "base/errors.hpp"
#include "io/image/image_file.hpp"
#include "io/load.hpp"

namespace kernsmith::imaging {

struct detail::FramesState {
  io::ImageFile file;
  Device device;
  std::mutex mutex = {};
};

Frames::Frames(const std::string& path, const Device& device)
    : state_(new detail::FramesState{io::ImageFile(path), device}) {}

std::int64_t Frames::size() const { return state_->file.page_count(); }

Array Frames::read(std::int64_t index) const {
  if (index < 0 || index >= size()) fail<ArgumentError>("there is no frame {} among {}", index, size());
  const std::scoped_lock lock(state_->mutex);
  return io::to_device(state_->file.page(index), state_->device);
}

Array load_image(const std::string& path, const Device& device) {
  if (!io::ImageFile::is_tiff(path)) return load(path, device);
  const Frames pages(path, device);
  if (pages.size() > 1) fail<FileError>("cannot read '{}': it has {} pages; expected one image", path, pages.size());
  return pages.read(0);
}

}  // namespace kernsmith::imaging

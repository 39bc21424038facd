#include "io/image/image_file.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/npy.hpp"
#include "io/refusal.hpp"
#include "io/signatures.hpp"

namespace kernsmith::io {
namespace {

bool is_stack(const Shape& shape) { return shape.size() == 4 || (shape.size() == 3 && shape[2] > 4); }

std::optional<Format> format_of_file(const std::string& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return {};
  return naming_the_file("read", path, [&] { return identify(InputFile(path).head(signature_bytes)); });
}

}  // namespace

bool ImageFile::is_tiff(const std::string& path) { return format_of_file(path) == Format::Tiff; }

ImageFile::ImageFile(const std::string& path) : path_(path) {
  if (const auto format = format_of_file(path); format == Format::Tiff || format == Format::Npy) {
    naming_the_file("read", path, [&] {
      file_ = std::make_unique<InputFile>(path);
      if (format == Format::Tiff) tiff_ = TiffReader::open(*file_), page_count_ = tiff_->page_count();
      if (format != Format::Npy) return;
      const NpyHeader header = read_npy_header(reading_from(*file_, 0), file_->size());
      if (is_stack(header.shape) && !header.fortran_order && !header.record) header_ = header;
    });
  }
  if (tiff_) return;
  if (!header_) whole_ = read_array(path);
  Shape& shape = header_ ? header_->shape : whole_.shape;
  if (shape.size() < 2 || shape.size() > 4 || std::ranges::count(shape, 0) > 0)
    fail<FileError>("cannot read '{}': it has shape {}; expected an image or a stack of them", path,
                    format_shape(shape));
  if (is_stack(shape)) page_count_ = shape[0], shape.erase(shape.begin());
}

HostArray ImageFile::page(std::int64_t index) {
  return naming_the_file("read", path_, [&] {
    HostArray image{whole_.dtype, whole_.shape, {}};
    if (tiff_) {
      tiff_->turn_to(index);
      tiff_->read_rows(0, tiff_->shape()[0], image);
    } else if (header_) {
      const std::size_t bytes = *byte_count(header_->shape, header_->item_size);
      image = read_npy_elements(reading_from(*file_, file_->size() - (page_count_ - index) * bytes), *header_);
    } else {
      const std::int64_t bytes = std::ssize(whole_.data) / page_count_;
      image.data.assign(whole_.data.begin() + index * bytes, whole_.data.begin() + (index + 1) * bytes);
    }
    return image;
  });
}

}  // namespace kernsmith::io

#include "io/image/tiff.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {

#ifdef KERNSMITH_HAS_LIBTIFF

void check_tiff_writable(DType dtype, const Shape& shape) {
  if (is_complex(dtype)) fail<Refusal>("a TIFF cannot hold {}; save as .npy", name_of(dtype));
  const bool fits = std::ranges::all_of(shape, [](auto extent) { return extent > 0 && extent < 1LL << 31; });
  if (fits && (shape.size() == 2 || (shape.size() == 3 && shape[2] <= 1024))) return;
  fail<Refusal>("the shape is {}; a TIFF takes (height, width) or (height, width, 1 to 1024 channels), and .npy any",
                format_shape(shape));
}

#else

void check_tiff_writable(DType, const Shape&) {
  throw Refusal("this build lacks libtiff 4.5, which TIFF needs; use PNG or .npy, or rebuild with libtiff-dev");
}

std::unique_ptr<TiffReader> TiffReader::open(const InputFile&) { return check_tiff_writable({}, {}), nullptr; }

std::unique_ptr<TiffReader> TiffReader::open_masks(const InputFile& file) { return open(file); }

std::unique_ptr<TiffWriter> TiffWriter::create(const std::string&, DType, const Shape&, const TiffTags&, bool) {
  return check_tiff_writable({}, {}), nullptr;
}

#endif

HostArray read_tiff(const InputFile& file) {
  const auto reader = TiffReader::open(file);
  HostArray page, stack{reader->dtype(), reader->shape(), {}};
  if (reader->page_count() == 1) return reader->read_rows(0, stack.shape[0], page), page;
  stack.shape.insert(stack.shape.begin(), reader->page_count());
  reserve(stack);
  for (std::int64_t i = 0; i < stack.shape[0]; ++i) {
    reader->turn_to(i);
    reader->read_rows(0, stack.shape[1], page);
    stack.data.insert(stack.data.end(), page.data.begin(), page.data.end());
  }
  return stack;
}

void write_tiff(const std::string& path, const HostArray& array) {
  const DType dtype = array.dtype == DType::Bool ? DType::UInt8 : array.dtype;
  const bool is_rgb = array.shape.size() == 3 && (array.shape[2] == 3 || array.shape[2] == 4);
  const auto writer = TiffWriter::create(path, dtype, array.shape, {.is_rgb = is_rgb}, false);
  if (const Shape& shape = array.shape; shape.size() == 3 && shape[2] > std::max<std::int64_t>(shape[0], 4)) {
    warn(fmt::format("the shape {} is saved as one page of {} by {} pixels with {} channels; save a stack as .npy",
                     format_shape(shape), shape[1], shape[0], shape[2]));
  }
  std::vector<std::byte> row(array.data.size() / array.shape[0]);
  for (std::size_t at = 0; at < array.data.size(); at += row.size()) {
    std::memcpy(row.data(), &array.data[at], row.size());
    writer->write_rows(row);
  }
  writer->commit();
}

}  // namespace kernsmith::io

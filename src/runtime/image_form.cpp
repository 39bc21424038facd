#include "runtime/image_form.hpp"

#include <utility>

#include "base/errors.hpp"

namespace kernsmith::detail {
namespace {

// One description of the layout serves both directions.
template <class Archive, class Image>
void transfer(Archive& archive, Image& image) {
  archive(image.code);
  archive(image.log);
  archive(image.symbols);
  archive(image.types);
  archive(image.initial_values);
}

struct ImageWriter {
  std::string bytes;

  void operator()(std::uint64_t number) { bytes.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void operator()(const std::string& text) {
    (*this)(text.size());
    bytes += text;
  }
  template <class T>
  void operator()(const std::vector<T>& items) {
    (*this)(items.size());
    for (const T& item : items) (*this)(item);
  }
};

[[noreturn]] void refuse_image() {
  fail<FileError>("an entry of the cache is not a compiled program; run `kernsmith cache clear`");
}

struct ImageReader {
  std::string_view bytes;

  std::string_view take(std::uint64_t size) {
    if (size > bytes.size()) refuse_image();
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  }
  void operator()(std::uint64_t& number) { take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number); }
  void operator()(std::string& text) {
    std::uint64_t size = 0;
    (*this)(size);
    text = take(size);
  }
  template <class T>
  void operator()(std::vector<T>& items) {
    std::uint64_t size = 0;
    (*this)(size);
    while (items.size() < size) (*this)(items.emplace_back());
  }
};

}  // namespace

std::string pack_image(const backend::Image& image) {
  ImageWriter writer;
  transfer(writer, image);
  return std::move(writer.bytes);
}

backend::Image unpack_image(std::string_view bytes) {
  ImageReader reader{bytes};
  backend::Image image;
  transfer(reader, image);
  if (!reader.bytes.empty()) refuse_image();
  return image;
}

}  // namespace kernsmith::detail

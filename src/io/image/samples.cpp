#include "io/image/samples.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {

void refuse_claimed_size(std::string_view format, std::uint64_t file_bytes, std::int64_t width, std::int64_t height) {
  fail<Refusal>("the {} is truncated or damaged: {} cannot hold {} by {} pixels", format, format_bytes(file_bytes),
                width, height);
}

int channels_of(const Palette& palette) {
  if (std::ranges::any_of(palette, [](auto color) { return color[3] != 255; })) return 4;
  return std::ranges::all_of(palette, [](auto color) { return color[0] == color[1] && color[0] == color[2]; }) ? 1 : 3;
}

void put_color(std::byte* to, const Palette& palette, std::size_t index, int channels, std::string_view format) {
  if (index >= palette.size())
    fail<Refusal>("the {} is damaged: it uses entry {} of {} colors", format, index, palette.size());
  for (int c = 0; c < channels; ++c) to[c] = std::byte{palette[index][c]};
}

HostArray apply_palette(const HostArray& indices, const Palette& palette, std::string_view format) {
  const int channels = channels_of(palette);
  HostArray image = allocate(DType::UInt8, image_shape(indices.shape[0], indices.shape[1], channels));
  for (std::size_t pixel = 0; pixel < indices.data.size(); ++pixel)
    put_color(&image.data[pixel * channels], palette, static_cast<std::size_t>(indices.data[pixel]), channels, format);
  return image;
}

void warn_of_orientation(int orientation) {
  if (orientation < 2 || orientation > 8) return;
  warn("an image has a tag that makes viewers turn or flip it; rows and columns are read as they are stored");
}

void check_image_writable(DType dtype, const Shape& shape, std::string_view format, const std::vector<int>& channels,
                          std::int64_t longest) {
  if (is_complex(dtype)) fail<Refusal>("a {} cannot hold {}; save as .npy", format, name_of(dtype));
  const bool fits = std::ranges::all_of(shape, [&](auto extent) { return extent > 0 && extent <= longest; });
  if (fits && (shape.size() == 2 || (shape.size() == 3 && std::ranges::count(channels, shape[2]) > 0))) return;
  fail<Refusal>(
      "the shape is {}; a {} takes (height, width), or a third axis of {} channels, with sides of 1 to {}; "
      ".npy takes any",
      format_shape(shape), format, fmt::join(channels, " or "), longest);
}

HostArray round_to_samples(const std::string& path, const HostArray& array, std::string_view format, int highest) {
  if (array.dtype == DType::UInt8) return array;
  HostArray samples = allocate(DType::UInt16, array.shape);
  double largest = 0;
  bool fractions = false;
  with_element_type(array.dtype, [&]<class T>(T) {
    for (std::size_t i = 0, count = element_count(array); i < count; ++i) {
      const double value = narrow<double>(get_element<T>(array, i)).value_or(NAN);
      const auto sample = narrow<std::uint16_t>(std::nearbyint(value));
      if (!sample || *sample > highest) {
        fail<Refusal>("{}, and a {} holds 0 to {}; save as .npy or .tif to keep the values", describe_element(array, i),
                      format, highest);
      }
      set_element(samples, i, *sample);
      largest = std::max(largest, value);
      fractions |= value != *sample;
    }
  });
  if (fractions && largest <= 1) {
    warn(
        fmt::format("'{}': no value is above 1, so every pixel rounds to 0 or 1; scale by 255, or save as .npy", path));
  }
  if (std::nearbyint(largest) > 255) return samples;
  HostArray bytes = allocate(DType::UInt8, array.shape);
  for (std::size_t i = 0; i < bytes.data.size(); ++i) {
    bytes.data[i] = static_cast<std::byte>(get_element<std::uint16_t>(samples, i));
  }
  return bytes;
}

}  // namespace kernsmith::io

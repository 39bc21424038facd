#pragma once

#include <array>
#include <string_view>

#include "io/host_array.hpp"

/// What the image formats share. `format` is such as "PNG", and all throw Refusal.
namespace kernsmith::io {

inline Shape image_shape(std::int64_t height, std::int64_t width, std::int64_t channels) {
  return channels == 1 ? Shape{height, width} : Shape{height, width, channels};
}

/// Refuses an image for which a file of `file_bytes` is too short.
[[noreturn]] void refuse_claimed_size(std::string_view format, std::uint64_t file_bytes, std::int64_t width,
                                      std::int64_t height);

/// Red, green, blue and alpha.
using Palette = std::vector<std::array<std::uint8_t, 4>>;

/// How many channels its colors need: 1 if they are opaque grays, 3 if they are opaque, and else 4.
int channels_of(const Palette& palette);
/// Writes the first `channels` numbers of a color.
void put_color(std::byte* to, const Palette& palette, std::size_t index, int channels, std::string_view format);
/// `indices` is (height, width) of uint8.
HostArray apply_palette(const HostArray& indices, const Palette& palette, std::string_view format);

/// For a format's tag that tells viewers to turn or flip the image; 1 is upright.
void warn_of_orientation(int orientation);

/// Refuses what is not real, or not an image with one of these numbers of `channels` and sides up to `longest`.
void check_image_writable(DType dtype, const Shape& shape, std::string_view format, const std::vector<int>& channels,
                          std::int64_t longest);

/// Rounds to uint8 if that holds all values, else to uint16. Refuses any beyond 0 to `highest`.
HostArray round_to_samples(const std::string& path, const HostArray& array, std::string_view format, int highest);

}  // namespace kernsmith::io

#include "io/image/bmp.hpp"

#include <algorithm>
#include <bit>

#include "base/files.hpp"
#include "io/elements.hpp"
#include "io/image/samples.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

enum BmpCoding : std::uint32_t { Plain, Runs8, Runs4, BitFields, BitFieldsWithAlpha = 6 };

std::uint32_t bmp_number(std::string_view bytes, std::size_t at, std::size_t size) {
  if (at + size > bytes.size()) throw Refusal("the BMP is truncated");
  std::uint32_t number = 0;
  for (std::size_t i = 0; i < size; ++i) number |= std::uint32_t{static_cast<std::uint8_t>(bytes[at + i])} << 8 * i;
  return number;
}

struct BmpHeader {
  std::size_t pixels_at = 0;
  std::int64_t width = 0, height = 0;
  bool is_top_down = false;
  std::uint32_t bits = 0, coding = Plain;
  /// Of red, green, blue and alpha.
  std::array<std::uint32_t, 4> masks{0xff0000, 0xff00, 0xff, 0};
  Palette palette;

  explicit BmpHeader(std::string_view bytes) : pixels_at(bmp_number(bytes, 10, 4)) {
    const auto field = [&](std::size_t at, std::size_t size = 4) { return bmp_number(bytes, at, size); };
    const std::size_t size = field(14);
    const bool is_old = size == 12;
    if (!is_old && (size < 40 || size > 124)) fail<Refusal>("the BMP is damaged: its header claims {} bytes", size);
    width = is_old ? std::int64_t{field(18, 2)} : static_cast<std::int32_t>(field(18));
    height = is_old ? std::int64_t{field(20, 2)} : static_cast<std::int32_t>(field(22));
    is_top_down = height < 0, height = std::abs(height);
    bits = field(is_old ? 24 : 28, 2), coding = is_old ? Plain : field(30);
    if (width <= 0 || height == 0 || pixels_at < 14 + size)
      fail<Refusal>("the BMP is damaged: it claims {} by {} pixels from byte {}", width, height, pixels_at);
    const bool has_masks = (coding == BitFields || coding == BitFieldsWithAlpha) && (bits == 16 || bits == 32);
    const bool is_plain = coding == Plain && (bits == 24 || (bits <= 32 && std::has_single_bit(bits)));
    if (!has_masks && !is_plain && !(coding == Runs8 && bits == 8) && !(coding == Runs4 && bits == 4))
      fail<Refusal>("a BMP of {} bits with compression {} cannot be read; save it as PNG", bits, coding);
    if (bits == 16) masks = {0x7c00, 0x3e0, 0x1f, 0};
    if (has_masks) masks = {field(54), field(58), field(62), size >= 56 || coding != BitFields ? field(66) : 0};
    if (bits > 8) return;
    const std::size_t entry = is_old ? 3 : 4, listed = is_old || field(46) == 0 ? 256 : field(46);
    const std::size_t count = std::min({listed, std::size_t{1} << bits, (pixels_at - 14 - size) / entry});
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t color = field(14 + size + i * entry, 3);
      palette.push_back({std::uint8_t(color >> 16), std::uint8_t(color >> 8), std::uint8_t(color), 255});
    }
  }

  std::int64_t row_of(std::int64_t stored) const { return is_top_down ? stored : height - 1 - stored; }
};

// Pixels that the runs skip keep the palette's first color.
HostArray expand_bmp_runs(std::string_view bytes, const BmpHeader& header) {
  if (header.width * header.height > std::ssize(bytes) * 128 + (1 << 24))
    refuse_claimed_size("BMP", bytes.size(), header.width, header.height);
  HostArray indices = allocate(DType::UInt8, {header.height, header.width});
  std::size_t at = header.pixels_at;
  std::int64_t x = 0, y = 0;
  const auto next = [&] { return bmp_number(bytes, at++, 1); };
  const auto put = [&](std::uint32_t byte, std::uint32_t position) {
    const std::uint32_t index = header.bits == 8 ? byte : position % 2 == 0 ? byte >> 4 : byte & 15;
    // Some writers encode a row's padding too.
    if (x >= header.width + 8) throw Refusal("the BMP is damaged: a run is longer than its row");
    if (x < header.width) indices.data[header.row_of(y) * header.width + x] = static_cast<std::byte>(index);
    ++x;
  };
  while (y < header.height) {
    const std::uint32_t count = next(), value = next();
    for (std::uint32_t i = 0; i < count; ++i) put(value, i);
    if (count > 0) continue;
    if (value == 1) break;
    if (value == 0) {
      x = 0, ++y;
    } else if (value == 2) {
      x += next(), y += next();
    } else {
      for (std::uint32_t i = 0; i < value; ++i) put(bmp_number(bytes, at + i * header.bits / 8, 1), i);
      at += std::size_t{(value * header.bits + 15) / 16} * 2;
    }
  }
  return indices;
}

void unpack_bmp_row(std::byte* to, std::string_view row, const BmpHeader& header, int channels) {
  const std::uint32_t bits = header.bits;
  if (bits <= 8) {
    for (std::int64_t x = 0; x < header.width; ++x)
      to[x] = static_cast<std::byte>(std::uint8_t(row[x * bits / 8]) >> (8 - bits - x * bits % 8) & ((1 << bits) - 1));
    return;
  }
  for (int c = 0; c < channels; ++c) {
    const int shift = std::countr_zero(header.masks[c]) % 32;
    const std::uint64_t most = header.masks[c] >> shift;
    for (std::int64_t x = 0; x < header.width && most > 0; ++x) {
      const std::uint64_t value = bmp_number(row, x * bits / 8, bits / 8) >> shift & most;
      to[x * channels + c] = static_cast<std::byte>(most == 255 ? value : value * 255 / most);
    }
  }
}

std::int64_t bmp_row_bytes(std::int64_t width, std::int64_t bits) { return (width * bits + 31) / 32 * 4; }

}  // namespace

HostArray read_bmp(std::string_view bytes) {
  const BmpHeader header(bytes);
  if (header.coding == Runs8 || header.coding == Runs4)
    return apply_palette(expand_bmp_runs(bytes, header), header.palette, "BMP");
  const std::int64_t pitch = bmp_row_bytes(header.width, header.bits);
  // The last row may lack its padding.
  const std::int64_t spare = std::ssize(bytes) - std::int64_t(header.pixels_at) - (header.width * header.bits + 7) / 8;
  if (spare < 0 || spare / pitch < header.height - 1)
    refuse_claimed_size("BMP", bytes.size(), header.width, header.height);
  const int channels = header.bits <= 8 ? 1 : header.masks[3] == 0 ? 3 : 4;
  HostArray image = allocate(DType::UInt8, image_shape(header.height, header.width, channels));
  for (std::int64_t y = 0; y < header.height; ++y) {
    unpack_bmp_row(&image.data[header.row_of(y) * header.width * channels], bytes.substr(header.pixels_at + y * pitch),
                   header, channels);
  }
  return header.bits <= 8 ? apply_palette(image, header.palette, "BMP") : image;
}

void check_bmp_writable(DType dtype, const Shape& shape) {
  check_image_writable(dtype, shape, "BMP", {1, 3, 4}, 30000);
}

void write_bmp(const std::string& path, const HostArray& array) {
  const HostArray image = round_to_samples(path, array, "BMP", 255);
  const std::int64_t height = image.shape[0], width = image.shape[1],
                     channels = image.shape.size() == 3 ? image.shape[2] : 1;
  const std::int64_t pitch = bmp_row_bytes(width, 8 * channels), header_size = channels == 4 ? 108 : 40;
  const std::int64_t pixels_at = 14 + header_size + (channels == 1 ? 1024 : 0), per_meter = 3780;
  std::string bytes = "BM";
  const auto append = [&](std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t number : numbers) {
      for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(number >> shift);
    }
  };
  append({pixels_at + pitch * height, 0, pixels_at, header_size, width, height, 1 | 8 * channels << 16,
          channels == 4 ? BitFields : Plain, pitch * height, per_meter, per_meter, 0, 0});
  constexpr std::int64_t srgb = 0x73524742;
  if (channels == 4) append({0xff0000, 0xff00, 0xff, 0xff000000, srgb});
  for (std::int64_t gray = 0; gray < 256 && channels == 1; ++gray) append({gray * 0x10101});
  bytes.resize(pixels_at + pitch * height);
  for (std::int64_t y = 0; y < height; ++y) {
    char* row = &bytes[pixels_at + (height - 1 - y) * pitch];
    std::memcpy(row, &image.data[y * width * channels], width * channels);
    for (std::int64_t x = 0; x < width && channels > 1; ++x) std::swap(row[x * channels], row[x * channels + 2]);
  }
  write_file(path, bytes);
}

}  // namespace kernsmith::io

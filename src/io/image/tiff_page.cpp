#include "io/image/tiff_page.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

DType tiff_sample_type(int format, std::int64_t bits) {
  using enum DType;
  const int size = bits == 8 ? 0 : bits == 16 ? 1 : bits == 32 ? 2 : bits == 64 ? 3 : -1;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits >= 1 && bits <= 16) return bits <= 8 ? UInt8 : UInt16;
  if (is_unsigned && size >= 0) return size == 2 ? UInt32 : UInt64;
  if (format == SAMPLEFORMAT_INT && size >= 0) return std::array{Int8, Int16, Int32, Int64}[size];
  if (format == SAMPLEFORMAT_IEEEFP && size >= 1) return std::array{Float16, Float32, Float64}[size - 1];
  fail<Refusal>("a TIFF with {}samples of {} bits cannot be read; save it with 8, 16 or 32 real ones",
                format > SAMPLEFORMAT_VOID ? "complex " : "", bits);
}

// The most bytes that one byte of a block stands for.
double tiff_expansion(int compression) {
  switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return max_deflate_ratio;
    case COMPRESSION_LZW: return 4096;
    default: return 1 << 16;
  }
}

std::uint32_t packed_sample(const std::byte* row, std::int64_t index, std::int64_t bits) {
  if (std::uint16_t whole = 0; bits == 16) return std::memcpy(&whole, row + 2 * index, 2), whole;
  const std::int64_t end = (index + 1) * bits;
  std::uint32_t window = 0;
  for (std::int64_t at = index * bits / 8; 8 * at < end; ++at) window = window << 8 | std::uint32_t(row[at]);
  return window >> (-end & 7) & ((1U << bits) - 1);
}

template <std::size_t size>
void spread_samples(std::byte* to, const std::byte* from, std::int64_t count, std::int64_t stride) {
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * stride * size, from + i * size, size);
}

}  // namespace

TiffPage::TiffPage(const TiffHandle& handle, std::uint64_t file_bytes)
    : height(handle.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
      width(handle.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
      samples(handle.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
      bits(handle.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
      is_tiled(TIFFIsTiled(handle.get()) != 0),
      is_planar(handle.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE),
      block_height(handle.field<std::uint32_t>(is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP)),
      block_width(is_tiled ? handle.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width),
      channels(static_cast<int>(samples)) {
  if (!is_tiled) block_height = std::min(block_height, height);
  if (std::min({height, width, samples, block_height, block_width}) < 1)
    throw Refusal("the TIFF is damaged: it has no pixels");
  if (handle.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1) throw Refusal("it is a TIFF volume; save it as pages");
  dtype = tiff_sample_type(handle.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), bits);
  read_colors(handle);
  check_blocks(handle, file_bytes);
}

void TiffPage::read_colors(const TiffHandle& handle) {
  const auto colors = handle.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool is_short = dtype == DType::UInt8 || dtype == DType::UInt16;
  if (colors == PHOTOMETRIC_YCBCR && !is_planar &&
      handle.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    TIFFSetField(handle.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  } else if (colors == PHOTOMETRIC_PALETTE) {
    std::array<std::uint16_t*, 3> map{};
    if (!is_short || samples != 1 || TIFFGetField(handle.get(), TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) == 0)
      throw Refusal("it is a TIFF with a palette and other samples; save it as RGB");
    // Some writers give the colors in 8 bits, not 16.
    const auto brightest = [&](int c) { return std::ranges::max(std::span(map[c], 1U << bits)); };
    const int shift = std::max({brightest(0), brightest(1), brightest(2)}) > 255 ? 8 : 0;
    const auto level = [&](int c, int index) { return static_cast<std::uint8_t>(map[c][index] >> shift); };
    for (int i = 0; i < 1 << bits; ++i) palette.push_back({level(0, i), level(1, i), level(2, i), 255});
    dtype = DType::UInt8, channels = channels_of(palette);
  } else if (colors > PHOTOMETRIC_MASK) {
    fail<Refusal>("the TIFF's colors are {}; save it as gray or RGB",
                  colors == PHOTOMETRIC_SEPARATED ? "inks, such as CMYK"
                  : colors == PHOTOMETRIC_YCBCR   ? "YCbCr"
                  : colors == PHOTOMETRIC_CFA     ? "a camera's raw mosaic"
                                                  : "Lab, or of another rare kind");
  }
  is_inverted = colors == PHOTOMETRIC_MINISWHITE && is_short;
}

void TiffPage::check_blocks(const TiffHandle& handle, std::uint64_t file_bytes) const {
  const auto compression = handle.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    fail<Refusal>("libtiff lacks the TIFF's compression, number {}; save it with LZW or Deflate", compression);
  const double blocks = double(blocks_across()) * double(blocks_down()) * double(planes());
  const double all_bytes = double(height) * double(width) * double(samples * bits) / 8;
  const double block_bytes = double(block_pitch()) * double(block_height);
  // A tile may reach beyond a small image, but not without bound.
  if (4 * blocks > double(file_bytes) || all_bytes > double(file_bytes) * (1 << 16) + (1 << 28) ||
      block_bytes > 4 * all_bytes + (1 << 26))
    refuse_claimed_size("TIFF", file_bytes, width, height);
  for (std::uint32_t i = 0; i < blocks; ++i) {
    const std::uint64_t at = TIFFGetStrileOffset(handle.get(), i), size = TIFFGetStrileByteCount(handle.get(), i);
    if (at == 0 && size == 0) continue;
    const double needed = double(block_pitch()) * double(stored_rows(i / blocks_across() % blocks_down()));
    if (at > file_bytes || size > file_bytes - at || needed > double(size) * tiff_expansion(compression))
      refuse_claimed_size("TIFF", file_bytes, width, height);
  }
}

void TiffPage::unpack(std::byte* to, const std::byte* from, std::int64_t count, std::int64_t plane) const {
  const std::int64_t size = size_of(dtype), stride = planes(), together = samples / stride;
  to += plane * size, count *= together;
  if (!palette.empty()) {
    for (std::int64_t i = 0; i < count; ++i)
      put_color(to + i * channels, palette, packed_sample(from, i, bits), channels, "TIFF");
  } else if (bits != 8 * size || is_inverted) {
    for (std::int64_t i = 0; i < count; ++i) {
      const bool turns = is_inverted && plane + i % together == 0;
      const auto sample = static_cast<std::uint16_t>(packed_sample(from, i, bits) ^ (turns ? (1U << bits) - 1 : 0));
      if (size == 1) to[i * stride] = static_cast<std::byte>(sample);
      if (size == 2) std::memcpy(to + 2 * i * stride, &sample, 2);
    }
  } else if (stride == 1) {
    std::memcpy(to, from, count * size);
  } else {
    (size == 1   ? spread_samples<1>
     : size == 2 ? spread_samples<2>
     : size == 4 ? spread_samples<4>
                 : spread_samples<8>)(to, from, count, stride);
  }
}

}  // namespace kernsmith::io

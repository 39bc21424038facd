#pragma once

#include "io/image/samples.hpp"
#include "io/image/tiff_handle.hpp"

namespace kernsmith::io {

/// How a page's samples are stored. A block is a strip or a tile, of all samples or of one.
struct TiffPage {
  /// Of the handle's current page. Throws Refusal for a kind that is not read, and for blocks that cannot be in a file
  /// of that size.
  TiffPage(const TiffHandle& handle, std::uint64_t file_bytes);

  std::int64_t height, width, samples, bits;
  bool is_tiled, is_planar, is_inverted = false;
  std::int64_t block_height, block_width;
  DType dtype = DType::UInt8;
  Palette palette;
  /// Of the result.
  int channels;

  Shape shape() const { return image_shape(height, width, channels); }
  std::int64_t blocks_across() const { return (width + block_width - 1) / block_width; }
  std::int64_t blocks_down() const { return (height + block_height - 1) / block_height; }
  std::int64_t planes() const { return is_planar ? samples : 1; }
  std::int64_t block_pitch() const { return (block_width * samples / planes() * bits + 7) / 8; }
  /// The rows that are stored in a block of that row of blocks.
  std::int64_t stored_rows(std::int64_t down) const {
    return is_tiled ? block_height : std::min(block_height, height - down * block_height);
  }

  /// Puts `count` pixels of a block's row into the result's row, at one `plane` of it.
  void unpack(std::byte* to, const std::byte* from, std::int64_t count, std::int64_t plane) const;

 private:
  void read_colors(const TiffHandle& handle);
  void check_blocks(const TiffHandle& handle, std::uint64_t file_bytes) const;
};

}  // namespace kernsmith::io

#include "io/image/tiff_checksum.hpp"

#include <zlib.h>

#include <algorithm>
#include <climits>

#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

bool inflates_whole(std::span<Bytef> stored, std::int64_t most) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::array<Bytef, 1 << 15> scratch;
  int status = Z_OK;
  while (status == Z_OK && std::cmp_less_equal(stream.total_out, most)) {
    stream.next_in = stored.data() + stream.total_in;
    stream.avail_in = static_cast<uInt>(std::min<std::size_t>(stored.size() - stream.total_in, INT_MAX));
    stream.next_out = scratch.data(), stream.avail_out = scratch.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  return status == Z_STREAM_END;
}

}  // namespace

void verify_checksum(TiffHandle& handle, const TiffPage& page, std::uint32_t index,
                     std::span<const std::byte> decoded) {
  const auto compression = handle.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) return;
  // libtiff takes no more either, whatever the file claims.
  const std::size_t most_stored = std::max<std::size_t>(10 * page.block_height * page.block_pitch() + 4096, 1 << 20);
  std::vector<Bytef> stored(std::min<std::size_t>(TIFFGetStrileByteCount(handle.get(), index), most_stored));
  const auto read = page.is_tiled ? TIFFReadRawTile : TIFFReadRawStrip;
  handle.check(stored.size() > 4 && read(handle.get(), index, stored.data(), std::ssize(stored)) == std::ssize(stored));
  if (handle.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB)
    TIFFReverseBits(stored.data(), std::ssize(stored));
  uLong claimed = 0;
  for (const Bytef byte : std::span(stored).last(4)) claimed = claimed << 8 | byte;
  // That is quick, but differs also after a predictor, a swap of bytes, or padding.
  if (adler32_z(1, reinterpret_cast<const Bytef*>(decoded.data()), decoded.size()) == claimed) return;
  // Some writers pad the last strip, or the only one, to its full height.
  const std::int64_t rows = std::max<std::int64_t>(page.block_height, 1024);
  if (!inflates_whole(stored, rows * page.block_pitch()))
    throw Refusal("the TIFF is damaged: its compressed pixels fail their checksum");
}

}  // namespace kernsmith::io

#include "io/npy.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/npy_header.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

/// Takes the header's bytes off `left`.
std::string read_header(const ReadNext& read, std::uint64_t& left) {
  const auto take = [&](std::size_t count) {
    if (count > left) throw Refusal("it is truncated inside the .npy header");
    std::string bytes(count, '\0');
    read(bytes.data(), count);
    left -= count;
    return bytes;
  };
  if (take(npy_magic.size()) != npy_magic) throw Refusal("it is not a .npy array");
  const auto version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) fail<Refusal>("it is a .npy of version {}; expected 1, 2 or 3", version);
  std::size_t length = 0;
  for (int shift = 0; shift < (version == 1 ? 16 : 32); shift += 8) {
    length |= std::size_t{static_cast<unsigned char>(take(1)[0])} << shift;
  }
  if (length > 1 << 20)
    fail<Refusal>("the .npy header is damaged: it claims to be {} long, and may have 1 MiB", format_bytes(length));
  return take(length);
}

template <class Word, class Swap>
void swap_words(std::vector<std::byte>& data, Swap swap) {
  for (std::byte *next = data.data(), *end = next + data.size(); next != end; next += sizeof(Word)) {
    Word word;
    std::memcpy(&word, next, sizeof(Word));
    word = swap(word);
    std::memcpy(next, &word, sizeof(Word));
  }
}

void swap_byte_order(HostArray& array) {
  const std::size_t width = size_of(array.dtype) / (is_complex(array.dtype) ? 2 : 1);
  if (width == 2) swap_words<std::uint16_t>(array.data, [](auto word) { return __builtin_bswap16(word); });
  if (width == 4) swap_words<std::uint32_t>(array.data, [](auto word) { return __builtin_bswap32(word); });
  if (width == 8) swap_words<std::uint64_t>(array.data, [](auto word) { return __builtin_bswap64(word); });
}

/// `extents` has two axes or more, none empty. Size is a constant where it can be, so that a copy is one instruction.
template <class Size>
void reverse_axes(const std::byte* from, std::byte* to, const Shape& extents, Size item_size) {
  constexpr std::size_t tile = 32;
  const std::size_t rows = extents.front();
  const std::size_t columns = extents.back();
  std::size_t planes = 1;
  for (std::size_t axis = 1; axis + 1 < extents.size(); ++axis) planes *= extents[axis];
  for (std::size_t plane = 0; plane < planes; ++plane) {
    std::size_t source_plane = 0;
    for (std::size_t axis = extents.size() - 2, rest = plane; axis > 0; rest /= extents[axis--]) {
      source_plane = source_plane * extents[axis] + rest % extents[axis];
    }
    // The first axis is contiguous in the source and the last in the result: tiles keep both in the cache.
    for (std::size_t top = 0; top < rows; top += tile) {
      for (std::size_t left = 0; left < columns; left += tile) {
        for (std::size_t row = top; row < std::min(top + tile, rows); ++row) {
          for (std::size_t column = left; column < std::min(left + tile, columns); ++column) {
            std::memcpy(to + ((row * planes + plane) * columns + column) * item_size,
                        from + ((column * planes + source_plane) * rows + row) * item_size, item_size);
          }
        }
      }
    }
  }
}

HostArray to_c_order(HostArray array, Shape extents, std::size_t item_size) {
  std::erase(extents, 1);
  if (extents.size() < 2 || array.data.empty()) return array;
  HostArray result = allocate(array.dtype, array.shape);
  const auto reverse = [&](auto size) { reverse_axes(array.data.data(), result.data.data(), extents, size); };
  switch (item_size) {
    case 1: reverse(std::integral_constant<std::size_t, 1>()); break;
    case 2: reverse(std::integral_constant<std::size_t, 2>()); break;
    case 4: reverse(std::integral_constant<std::size_t, 4>()); break;
    case 8: reverse(std::integral_constant<std::size_t, 8>()); break;
    default: reverse(item_size);
  }
  return result;
}

}  // namespace

ReadNext reading_from(const InputFile& file, std::uint64_t offset) {
  return [&file, offset](void* destination, std::size_t count) mutable {
    file.read(offset, destination, count);
    offset += count;
  };
}

NpyHeader read_npy_header(const ReadNext& read, std::uint64_t size, std::optional<DType> wanted) {
  NpyHeader header = parse_npy_header(read_header(read, size));
  const std::string_view type = header.record ? "records" : name_of(header.dtype);
  const auto bytes = byte_count(header.shape, header.item_size);
  if (!bytes) fail<Refusal>("its shape {} is impossibly large", format_shape(header.shape));
  if (*bytes > size) {
    fail<Refusal>("it is truncated: shape {} of {} takes {} bytes, and {} follow the header",
                  format_shape(header.shape), type, *bytes, size);
  }
  if (*bytes < size) {
    fail<Refusal>("it has {} trailing bytes after shape {} of {}; to keep several arrays in a file, use numpy.savez",
                  size - *bytes, format_shape(header.shape), type);
  }
  if (wanted && *wanted != header.dtype) {
    fail<Refusal>("it holds {0}, and {1} is expected; in NumPy, save a.astype('{1}')", type, name_of(*wanted));
  }
  return header;
}

HostArray read_npy_elements(const ReadNext& read, const NpyHeader& header) {
  Shape shape = header.shape;
  if (header.record) shape.push_back(header.item_size);
  HostArray array = allocate(header.dtype, std::move(shape));
  read(array.data.data(), array.data.size());
  if (header.swapped) swap_byte_order(array);
  if (array.dtype == DType::Bool) {
    // NumPy takes any non-zero byte as true; a kernel's bool must be 0 or 1.
    for (std::byte& byte : array.data) byte = static_cast<std::byte>(byte != std::byte{0});
  }
  if (header.fortran_order) return to_c_order(std::move(array), header.shape, header.item_size);
  return array;
}

HostArray read_npy(const ReadNext& read, std::uint64_t size, std::optional<DType> wanted) {
  return read_npy_elements(read, read_npy_header(read, size, wanted));
}

std::optional<std::vector<char>> read_npy_pickle(const ReadNext& read, std::uint64_t size) {
  const bool holds_objects = read_header(read, size).find("'|O") != std::string::npos;
  std::vector<char> bytes(size);
  read(bytes.data(), bytes.size());
  return holds_objects ? std::optional(std::move(bytes)) : std::nullopt;
}

void write_npy(const std::string& path, const HostArray& array) {
  OutputFile file(path);
  file.write(format_npy_header(array.dtype, array.shape));
  file.write(bytes_of(array));
  file.commit();
}

}  // namespace kernsmith::io

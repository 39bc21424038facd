#pragma once

#include <cstddef>
#include <kernsmith/dtype.hpp>
#include <string>
#include <string_view>

namespace kernsmith::io {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// What the dictionary at the start of a .npy says.
struct NpyHeader {
  DType dtype = DType::UInt8;
  Shape shape;
  std::size_t item_size = 0;
  bool record = false;   ///< The items are structs, and `dtype` is uint8.
  bool swapped = false;  ///< The byte order is not the machine's.
  bool fortran_order = false;
};

/// Throws Refusal.
NpyHeader parse_npy_header(std::string_view dictionary);

/// All that precedes the elements of a C-order array, from the magic on.
std::string format_npy_header(DType dtype, const Shape& shape);

}  // namespace kernsmith::io

#pragma once

#include <kernsmith/dtype.hpp>
#include <optional>

namespace kernsmith {

/// How to read a data file.
struct LoadOptions {
  /// The type wanted. A table or an image is converted if no value changes beyond rounding; a .npy or .npz array of
  /// another type is refused. Unset: the file's own type, and float64 for a table.
  std::optional<DType> dtype = {};
  /// The character between a table's columns; ' ' is any run of blanks. Unset: found from the file.
  std::optional<char> separator = {};
  /// A table's decimal mark, '.' or ','. Unset: found from the file.
  std::optional<char> decimal = {};
};

}  // namespace kernsmith

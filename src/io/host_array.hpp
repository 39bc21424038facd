#pragma once

#include <cstddef>
#include <kernsmith/dtype.hpp>
#include <string>
#include <vector>

namespace kernsmith::io {

/// Elements in host memory, in C order and the machine's byte order.
struct HostArray {
  DType dtype = DType::Float64;
  Shape shape;
  std::vector<std::byte> data;
};

/// What a text table says beyond its numbers.
struct TableHeading {
  std::size_t columns = 0;
  /// From the nearest line above the rows that has a cell for each column, even a comment. Empty if there is none.
  std::vector<std::string> names;
};

/// One column of a table or a matrix.
struct Column {
  std::string name;  ///< Empty if it has none.
  HostArray values;
};

}  // namespace kernsmith::io

#pragma once

#include <cstddef>
#include <kernsmith/dtype.hpp>
#include <vector>

namespace kernsmith::io {

/// Elements in host memory, in C order and the machine's byte order.
struct HostArray {
  DType dtype = DType::Float64;
  Shape shape;
  std::vector<std::byte> data;
};

}  // namespace kernsmith::io

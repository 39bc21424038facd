#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kernsmith {

/// Up to three extents, x first; those left out are 1.
struct Dim3 {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;
  bool given = false;

  constexpr Dim3() = default;
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X width, Y height = 1, Z depth = 1)
      : x(static_cast<std::int64_t>(width)),
        y(static_cast<std::int64_t>(height)),
        z(static_cast<std::int64_t>(depth)),
        given(true) {}
};

/// What a launch does, for the profiler's rates.
struct Work {
  double bytes = 0;  ///< Read plus written. If 0, the sizes of its arrays are taken.
  double flops = 0;
};

/// How many threads a launch runs. Give `threads`, with or without `block`, or else `grid` and `block`.
/// An extent of 0 in `threads` or `grid` runs nothing.
struct Geometry {
  /// Without a block, exactly this many threads run. With one, it is rounded up to whole blocks for CUDA source, and is
  /// the global size for OpenCL source.
  Dim3 threads = {};
  Dim3 grid = {};
  /// Needed by a kernel whose result depends on it: one with shared memory, barriers or warp operations, or one that
  /// uses threadIdx without blockIdx and blockDim.
  Dim3 block = {};
  /// Bytes of dynamic shared memory for each block.
  std::size_t shared = 0;
  /// What profiles and drawings of plans call the launch; by default the kernel's name.
  std::string_view label = {};
  Work work = {};
};

}  // namespace kernsmith

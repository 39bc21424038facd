#pragma once

#include <cstdint>
#include <string_view>

namespace kernsmith {

/// What lies beyond the edge of a grid or an image that holds `a b c d`, by the names of scipy.ndimage's modes.
enum class Boundary : std::uint8_t {
  Wrap,          ///< `c d | a b c d | a b`; scipy's "grid-wrap".
  Reflect,       ///< `b a | a b c d | d c`
  Mirror,        ///< `c b | a b c d | c b`
  Nearest,       ///< `a a | a b c d | d d`
  Constant,      ///< `k k | a b c d | k k`. A warp gives k wherever it samples beyond the outermost centers.
  GridConstant,  ///< The same, but a warp interpolates between the edge and k.
  Skip,          ///< Nothing: points with a neighbor there are left out. For stencils only.
};

/// "wrap" or "grid-wrap", "reflect" or "grid-mirror", "mirror", "nearest", "constant", "grid-constant" or "skip".
/// Throws ArgumentError for any other.
Boundary parse_boundary(std::string_view name);

}  // namespace kernsmith

#pragma once

#include <cstdint>

namespace kernsmith {

/// What lies beyond the edge of a grid or a texture that holds `a b c d`.
enum class Boundary : std::uint8_t {
  Wrap,    ///< `c d | a b c d | a b`
  Clamp,   ///< `a a | a b c d | d d`
  Mirror,  ///< `b a | a b c d | d c`; scipy calls this "reflect".
  Border,  ///< `0 0 | a b c d | 0 0`, or another value.
  Bounce,  ///< `c b | a b c d | c b`; scipy calls this "mirror". For stencils only.
  Skip,    ///< Nothing: points with a neighbor there are left out. For stencils only.
};

}  // namespace kernsmith

#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::detail {

/// The transform of a complex array along one axis, without scaling. The array is not empty, and is left as it is.
Array portable_fft(const Array& x, int axis, bool inverse);

}  // namespace kernsmith::detail

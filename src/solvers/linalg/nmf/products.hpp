#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::linalg::detail {

/// Both factors are held with a row for each component, so that X ~ W' H. All arrays are contiguous.
Array times_x(const Array& w, const Array& x);
Array times_transpose(const Array& h, const Array& x);

/// A factor times its own transpose, in the device's widest type.
Array gram_of(const Array& factor);

}  // namespace kernsmith::linalg::detail

#pragma once

#include <kernsmith/view.hpp>

namespace kernsmith::detail {

/// Other elements of the same buffer, as read-only as `view`. `shift` is added to its offset.
inline View restrided(const View& view, Shape shape, Shape strides, std::int64_t shift = 0) {
  View result(view.buffer(), view.dtype(), std::move(shape), std::move(strides), view.offset() + shift);
  return view.is_read_only() ? result.read_only() : result;
}

}  // namespace kernsmith::detail

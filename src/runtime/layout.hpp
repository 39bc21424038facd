#pragma once

#include <kernsmith/view.hpp>

namespace kernsmith::detail {

/// The bytes of a buffer from `begin` up to `end`.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// From a view's lowest byte to its highest. The view is not empty.
Extent extent_of(const View& view);

/// Whether the extents of two views share a byte. Views that interleave count as overlapping.
bool may_overlap(const View& a, const View& b);

/// Whether two views that overlap have their first elements at the same place.
bool start_together(const View& a, const View& b);

/// Copy between a view's elements in C order, `packed`, and a host copy of its extent, `spread`.
void gather(const View& view, const std::byte* spread, std::byte* packed);
void scatter(const View& view, const std::byte* packed, std::byte* spread);

}  // namespace kernsmith::detail

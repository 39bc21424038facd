#include "runtime/layout.hpp"

#include <cstring>

#include "base/internals.hpp"
#include "runtime/device_state.hpp"

namespace kernsmith::detail {
namespace {

// Calls `visit` with the offset of each element within the extent, in C order.
template <class Visit>
void for_each_offset(const View& view, Visit visit) {
  Shape index(view.ndim());
  std::int64_t offset = view.offset() - extent_of(view).begin;
  for (std::int64_t left = view.size(); left > 0; --left) {
    visit(offset);
    for (int axis = view.ndim() - 1; axis >= 0; --axis) {
      offset += view.strides()[axis];
      if (++index[axis] < view.shape()[axis]) break;
      offset -= view.strides()[axis] * index[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace

Extent extent_of(const View& view) {
  Extent extent{view.offset(), view.offset() + static_cast<std::int64_t>(size_of(view.dtype()))};
  for (int axis = 0; axis < view.ndim(); ++axis) {
    const std::int64_t reach = (view.shape()[axis] - 1) * view.strides()[axis];
    (reach < 0 ? extent.begin : extent.end) += reach;
  }
  return extent;
}

bool may_overlap(const View& a, const View& b) {
  const Storage& first = state_of(a.buffer());
  const Storage& second = state_of(b.buffer());
  // Buffers over another library's memory may lie across each other.
  const bool are_related =
      first.memory == second.memory || ((first.is_foreign || second.is_foreign) && first.device == second.device);
  if (!are_related || a.size() == 0 || b.size() == 0) return false;
  const auto shift = static_cast<std::int64_t>(second.memory->address - first.memory->address);
  return extent_of(a).begin < extent_of(b).end + shift && extent_of(b).begin + shift < extent_of(a).end;
}

bool start_together(const View& a, const View& b) { return region_of(a).address() == region_of(b).address(); }

void gather(const View& view, const std::byte* spread, std::byte* packed) {
  const std::size_t size = size_of(view.dtype());
  for_each_offset(view, [&](std::int64_t offset) {
    std::memcpy(packed, spread + offset, size);
    packed += size;
  });
}

void scatter(const View& view, const std::byte* packed, std::byte* spread) {
  const std::size_t size = size_of(view.dtype());
  for_each_offset(view, [&](std::int64_t offset) {
    std::memcpy(spread + offset, packed, size);
    packed += size;
  });
}

}  // namespace kernsmith::detail

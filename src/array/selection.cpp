#include "array/selection.hpp"

#include <algorithm>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>

#include "array/alarm.hpp"
#include "array/cell.hpp"
#include "array/layout.hpp"
#include "array/map.hpp"
#include "array/sweep.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::detail {
namespace {

template <class Integer>
[[noreturn]] void refuse_position(Integer position, int axis, std::int64_t extent) {
  fail<ArgumentError>("the index {} is outside axis {}, which has {} elements", position, axis, extent);
}

int axes_taken(const Index& index) {
  if (const auto* array = std::get_if<Array>(&index.data())) return array->dtype() == DType::Bool ? array->ndim() : 1;
  return std::holds_alternative<std::int64_t>(index.data()) || std::holds_alternative<Slice>(index.data());
}

// Goes through an index from left to right. `next_` is the axis of the view that the next entry applies to.
class Selector {
 public:
  Selector(const View& view, const std::vector<Index>& indices) : selection_{view}, spare_(view.ndim()) {
    int ellipses = 0;
    for (const Index& index : indices) {
      spare_ -= axes_taken(index);
      ellipses += std::holds_alternative<Ellipsis>(index.data());
      arrays_ += std::holds_alternative<Array>(index.data());
    }
    if (spare_ < 0)
      fail<ArgumentError>("an index of {} axes is too long for the shape {}", view.ndim() - spare_,
                          format_shape(view.shape()));
    if (ellipses > 1) fail<ArgumentError>("an index can have only one ellipsis");
    // Beside an array, a number counts as one. If such entries stand apart, their axes go first.
    int stretches = 0;
    bool in_stretch = false;
    for (const Index& index : indices) {
      const bool picks =
          std::holds_alternative<Array>(index.data()) || std::holds_alternative<std::int64_t>(index.data());
      if (picks && !in_stretch) selection_.leading = ++stretches == 1 ? next_ : 0;
      in_stretch = picks;
      std::visit([&](const auto& entry) { take(entry); }, index.data());
      original_ += std::holds_alternative<Ellipsis>(index.data()) ? spare_ : axes_taken(index);
    }
  }

  Selection result() && { return std::move(selection_); }

 private:
  void take(std::int64_t position) {
    Shape shape = selection_.view.shape();
    Shape strides = selection_.view.strides();
    if (position < -shape[next_] || position >= shape[next_]) refuse_position(position, original_, shape[next_]);
    const std::int64_t shift = (position < 0 ? position + shape[next_] : position) * strides[next_];
    shape.erase(shape.begin() + next_);
    strides.erase(strides.begin() + next_);
    selection_.view = restrided(selection_.view, shape, strides, selection_.view.size() == 0 ? 0 : shift);
  }
  void take(const Slice& slice) {
    selection_.view = selection_.view.slice(next_++, slice.start, slice.stop, slice.step);
  }
  void take(NewAxis) { selection_.view = expand_dims(selection_.view, next_++); }
  void take(Ellipsis) { next_ += spare_; }

  void take(const Array& array) {
    check_same_device("indexing", selection_.view.device(), array.device());
    if (array.dtype() != DType::Bool) return selection_.picked.push_back({next_++, array});
    selection_.is_unique = arrays_ == 1;
    if (array.ndim() == 0) {
      selection_.view = expand_dims(selection_.view, next_);
      return selection_.picked.push_back({next_++, flat_nonzero(array), true});
    }
    Shape shape = selection_.view.shape();
    if (const auto first = shape.begin() + next_; !std::equal(array.shape().begin(), array.shape().end(), first)) {
      fail<ArgumentError>("a mask of shape {} does not fit axes of shape {}", format_shape(array.shape()),
                          format_shape({first, first + array.ndim()}));
    }
    if (!selection_.view.is_contiguous()) {
      for (const Array& positions : nonzero(array)) selection_.picked.push_back({next_++, positions, true});
      return;
    }
    shape.erase(shape.begin() + next_ + 1, shape.begin() + next_ + array.ndim());
    shape[next_] = array.size();
    selection_.view = selection_.view.reshape(shape);
    selection_.picked.push_back({next_++, flat_nonzero(array), true});
  }

  Selection selection_;
  int spare_;
  int arrays_ = 0;
  int next_ = 0;
  int original_ = 0;
};

}  // namespace

Selection select(const View& view, const std::vector<Index>& indices) { return Selector(view, indices).result(); }

NodePtr add_scaled(NodePtr sum, NodePtr term, std::int64_t factor) {
  term = call("multiply", DType::Int64, DType::Int64, {std::move(term), constant(factor, DType::Int64)});
  return sum == nullptr ? term : call("add", DType::Int64, DType::Int64, {std::move(sum), std::move(term)});
}

NodePtr within_axis(const Array& positions, int axis, std::int64_t extent, IndexMode mode) {
  if (!is_integer(positions.dtype()))
    fail<ArgumentError>("an array of positions must hold integers, not {}", name_of(positions.dtype()));
  if (extent == 0 && positions.size() > 0)
    fail<ArgumentError>("no element can be taken from axis {}, which is empty", axis);
  const DType type = positions.dtype() == DType::UInt64 ? DType::UInt64 : DType::Int64;
  const NodePtr given = cast(node_of(positions), type);
  const NodePtr size = constant(extent, type);
  const NodePtr zero = constant(0, type);
  if (mode == IndexMode::Wrap) return cast(call("remainder", type, type, {given, size}), DType::Int64);
  if (mode == IndexMode::Clip) {
    const NodePtr last = constant(std::max<std::int64_t>(extent - 1, 0), type);
    return cast(call("minimum", type, type, {call("maximum", type, type, {given, zero}), last}), DType::Int64);
  }
  const NodePtr from_start =
      call("where", type, type,
           {call("less", type, DType::Bool, {given, zero}), call("add", type, type, {given, size}), given});
  const Array outside = defer(
      call("greater_equal", DType::UInt64, DType::Bool, {cast(from_start, DType::UInt64), cast(size, DType::UInt64)}),
      positions.device());
  if (extent > 0 &&
      checks_in_plan(outside, fmt::format("an index was out of range for axis {} with extent {}", axis, extent))) {
    const NodePtr last = constant(extent - 1, DType::UInt64);
    return cast(call("minimum", DType::UInt64, DType::UInt64, {cast(from_start, DType::UInt64), last}), DType::Int64);
  }
  if (positions.size() > 0 && any(outside).item<bool>()) {
    const Array first = positions.reshape({-1})[argmax(outside).item<std::int64_t>()];
    type == DType::UInt64 ? refuse_position(first.item<std::uint64_t>(), axis, extent)
                          : refuse_position(first.item<std::int64_t>(), axis, extent);
  }
  return cast(from_start, DType::Int64);
}

Offsets offsets_of(const Selection& selection, IndexMode mode) {
  const View& view = selection.view;
  const auto stride = [&](int axis) { return view.strides()[axis] / static_cast<std::int64_t>(size_of(view.dtype())); };
  Shape shape;
  Shape strides;
  for (int axis = 0; axis < view.ndim(); ++axis) {
    if (std::any_of(selection.picked.begin(), selection.picked.end(),
                    [&](const auto& each) { return each.axis == axis; }))
      continue;
    shape.push_back(view.shape()[axis]);
    strides.push_back(stride(axis));
  }
  const std::size_t trailing = shape.size() - selection.leading;
  Offsets offsets;
  std::size_t rank = 0;
  for (const auto& [axis, given, is_valid] : selection.picked) {
    Shape padded = given.shape();
    rank = std::max(rank, padded.size());
    padded.resize(padded.size() + trailing, 1);
    const Array positions = trailing == 0 ? given : given.reshape(padded);
    const NodePtr within = is_valid ? node_of(positions) : within_axis(positions, axis, view.shape()[axis], mode);
    offsets.from_first = add_scaled(offsets.from_first, within, stride(axis));
    offsets.slot = add_scaled(offsets.slot, within, offsets.slots);
    offsets.slots *= view.shape()[axis];
  }
  if (shape.empty()) return offsets;
  shape.insert(shape.begin() + selection.leading, rank, 1);
  strides.insert(strides.begin() + selection.leading, rank, 0);
  offsets.from_first = call("add", DType::Int64, DType::Int64, {offsets.from_first, position(shape, strides)});
  return offsets;
}

Array flat_nonzero(const Array& x) {
  const Device device = x.device();
  if (x.size() == 0) return empty({0}, DType::Int64, device);
  const NodePtr mask = cast(node_of(x), DType::Bool);
  const DType type = x.size() <= UINT32_MAX ? DType::UInt32 : DType::UInt64;
  const View counts =
      scan(cast(mask, type), resolve_axes("", {}, x.ndim()), {Fold::Sum, type, type, type}, false, device);
  Array result = empty({Array(counts).reshape({-1})[-1].item<std::int64_t>()}, DType::Int64, device);
  const NodePtr slot = call("subtract", type, type, {load(counts), constant(1, type)});
  const NodePtr places = position(x.shape(), c_order_strides(x.shape()));
  if (result.size() > 0) run_map(*lookup(Node::Scatter, "", result, {slot, places, mask}), nullptr, device);
  return result;
}

}  // namespace kernsmith::detail

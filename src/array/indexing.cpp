#include <algorithm>
#include <kernsmith/math.hpp>
#include <utility>

#include "array/cell.hpp"
#include "array/map.hpp"
#include "array/selection.hpp"
#include "array/types.hpp"
#include "array/writing.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/layout.hpp"

namespace kernsmith {
namespace {

using detail::Node;
using detail::NodePtr;
using detail::Offsets;
using detail::Selection;

Array gather(const View& table, NodePtr offsets) {
  return detail::defer(detail::lookup(Node::Gather, "", table, {std::move(offsets)}), table.device());
}

// A scatter writes anywhere, so nothing that it reads may lie in its target.
NodePtr apart_from(const View& target, const NodePtr& node) {
  for (const Node* part : detail::nodes_of(*node)) {
    if (part->view && detail::may_overlap(*part->view, target))
      return detail::load(detail::evaluate(node, target.device()));
  }
  return node;
}

void scatter(const View& target, std::string_view function, const NodePtr& offsets, const NodePtr& value,
             const NodePtr& condition = nullptr) {
  const NodePtr root =
      detail::lookup(Node::Scatter, function, target,
                     {apart_from(target, offsets), apart_from(target, detail::cast(value, target.dtype())),
                      condition != nullptr ? apart_from(target, condition) : nullptr});
  detail::run_map(*root, nullptr, target.device());
}

// Whether each position is the last of those that pick its element. Null if it does not matter which one writes.
NodePtr last_of_repeats(const Offsets& offsets, const Shape& value, const Device& device) {
  const Shape& shape = shape_of(*offsets.slot);
  bool varies = false;
  for (auto a = shape.rbegin(), b = value.rbegin(); a != shape.rend() && b != value.rend(); ++a, ++b)
    varies |= *a > 1 && *b > 1;
  if (!varies) return nullptr;
  const DType type = detail::element_count(shape) <= UINT32_MAX ? DType::UInt32 : DType::UInt64;
  const Array last = empty({offsets.slots}, type, device);
  const NodePtr order = detail::cast(detail::position(shape, detail::c_order_strides(shape)), type);
  scatter(last, "", offsets.slot, detail::constant(0, type));
  scatter(last, "atomicMax", offsets.slot, order);
  return detail::call("equal", type, DType::Bool, {detail::lookup(Node::Gather, "", last, {offsets.slot}), order});
}

const Array* whole_mask(const Array& x, const std::vector<Index>& indices) {
  const Array* mask = indices.size() == 1 ? std::get_if<Array>(&indices[0].data()) : nullptr;
  return mask != nullptr && mask->dtype() == DType::Bool && mask->shape() == x.shape() && mask->device() == x.device()
             ? mask
             : nullptr;
}

}  // namespace

Array Array::operator[](const Index& index) const { return (*this)[std::vector{index}]; }
Array Array::operator[](std::initializer_list<Index> indices) const { return (*this)[std::vector(indices)]; }

Array Array::operator[](const std::vector<Index>& indices) const {
  const Selection selection = detail::select(*this, indices);
  if (selection.picked.empty()) return selection.view;
  return gather(selection.view, offsets_of(selection, IndexMode::Raise).from_first);
}

void Array::set(const Index& index, Operand value) const { set(std::vector{index}, std::move(value)); }
void Array::set(std::initializer_list<Index> indices, Operand value) const {
  set(std::vector(indices), std::move(value));
}

void Array::set(const std::vector<Index>& indices, Operand value) const {
  if (const Array* mask = whole_mask(*this, indices);
      mask != nullptr && (value.number() || value.array()->ndim() == 0)) {
    // One value needs no count, and so no waiting.
    const NodePtr written = detail::cast(detail::value_to_write(*this, {}, value), dtype());
    return detail::store(
        detail::call("where", dtype(), dtype(), {detail::node_of(*mask), written, detail::load(*this)}), *this);
  }
  const Selection selection = detail::select(*this, indices);
  if (selection.picked.empty()) return Array(selection.view).assign(std::move(value));
  const Offsets offsets = offsets_of(selection, IndexMode::Raise);
  const NodePtr written = detail::value_to_write(selection.view, offsets.from_first->shape, value);
  scatter(selection.view, "", offsets.from_first, written,
          selection.is_unique ? nullptr : last_of_repeats(offsets, shape_of(*written), device()));
}

void add_at(const Array& x, const std::vector<Index>& indices, Operand value) {
  if (size_of(x.dtype()) < 4 || is_complex(x.dtype()))
    fail<ArgumentError>("add_at takes 32- and 64-bit integers, float32 and float64, not {}", name_of(x.dtype()));
  if (const DType given = value.array() ? value.array()->dtype() : value.number()->dtype();
      detail::kind_of(given) > detail::kind_of(x.dtype()))
    fail<ArgumentError>("add_at cannot add {} to an array of {}", name_of(given), name_of(x.dtype()));
  const Selection selection = detail::select(x, indices);
  if (selection.picked.empty()) return void(Array(selection.view) += std::move(value));
  const NodePtr offsets = offsets_of(selection, IndexMode::Raise).from_first;
  scatter(selection.view, "atomicAdd", offsets, detail::value_to_write(selection.view, offsets->shape, value));
}

Array take(const Array& x, const Array& indices, int axis, IndexMode mode) {
  detail::check_same_device("take", x.device(), indices.device());
  axis = detail::resolve_axis("take", axis, x.ndim());
  return gather(x, detail::offsets_of({.view = x, .picked = {{axis, indices}}, .leading = axis}, mode).from_first);
}

Array take_along_axis(const Array& x, const Array& indices, int axis, IndexMode mode) {
  detail::check_same_device("take_along_axis", x.device(), indices.device());
  axis = detail::resolve_axis("take_along_axis", axis, x.ndim());
  if (indices.ndim() != x.ndim()) {
    fail<ArgumentError>("take_along_axis: indices of shape {} do not have the rank of the shape {}",
                        format_shape(indices.shape()), format_shape(x.shape()));
  }
  Shape shape = x.shape();
  Shape strides = x.view().strides();
  for (std::int64_t& stride : strides) stride /= static_cast<std::int64_t>(size_of(x.dtype()));
  const NodePtr within = detail::within_axis(indices, axis, std::exchange(shape[axis], 1), mode);
  return gather(x, detail::add_scaled(detail::position(shape, strides), within, strides[axis]));
}

std::vector<Array> nonzero(const Array& x) {
  if (x.ndim() == 0) fail<ArgumentError>("nonzero needs an array with at least one axis");
  const Array flat = detail::flat_nonzero(x);
  if (x.ndim() == 1) return {flat};
  const Shape strides = detail::c_order_strides(x.shape());
  std::vector<Array> positions;
  positions.reserve(strides.size());
  for (int axis = 0; axis < x.ndim(); ++axis) positions.push_back(floor_divide(flat, strides[axis]) % x.shape()[axis]);
  return positions;
}

}  // namespace kernsmith

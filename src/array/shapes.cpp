#include <algorithm>
#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>

#include "array/layout.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith {
namespace {

using detail::resolve_axes;
using detail::resolve_axis;
using detail::restrided;

Shape complete_shape(const Shape& from, Shape shape) {
  const std::int64_t count = detail::element_count(from);
  const Shape given = shape;
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = 1;
    if (std::count(shape.begin(), shape.end(), -1) > 0) fail<ArgumentError>("reshape: only one extent can be -1");
    if (detail::element_count(shape) == 0) fail<ArgumentError>("reshape: -1 has no meaning beside an extent of 0");
    *open = count / detail::element_count(shape);
  }
  if (detail::element_count(shape) != count)
    fail<ArgumentError>("cannot reshape {} to {}: the sizes differ", format_shape(from), format_shape(given));
  return shape;
}

// The strides under which the view's elements have the new shape, if there are any. The view is not empty.
std::optional<Shape> strides_for(const View& view, const Shape& shape) {
  Shape strides(shape.size());
  int old = view.ndim();
  std::int64_t left = 1;  // Of the evenly spaced elements that are being handed out.
  std::int64_t stride = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    while (left % shape[axis] != 0) {
      if (view.shape()[--old] == 1) continue;
      if (left == 1) stride = view.strides()[old];
      if (view.strides()[old] != stride * left) return std::nullopt;
      left *= view.shape()[old];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

}  // namespace

Array Array::reshape(const Shape& shape) const {
  const Shape complete = complete_shape(this->shape(), shape);
  if (view().is_contiguous()) return view().reshape(complete);
  const std::optional<Shape> strides = strides_for(view(), complete);
  return strides ? restrided(view(), complete, *strides) : copy().view().reshape(complete);
}

Array Array::transpose(const Axes& order) const {
  if (!order.list()) return view().transpose();
  if (order.list()->size() != shape().size())
    fail<ArgumentError>("transpose: got {} axes for the shape {}", order.list()->size(), format_shape(shape()));
  Shape extents;
  Shape strides;
  for (const int axis : resolve_axes("transpose", order, ndim())) {
    extents.push_back(shape()[axis]);
    strides.push_back(view().strides()[axis]);
  }
  return restrided(view(), extents, strides);
}

Array broadcast_to(const Array& x, const Shape& shape) {
  if (detail::broadcast_shapes(x.shape(), shape) != shape)
    fail<ArgumentError>("cannot broadcast {} to {}", format_shape(x.shape()), format_shape(shape));
  Shape strides(shape.size());
  for (int own = 0; own < x.ndim(); ++own) {
    if (x.shape()[own] != 1) strides[shape.size() - x.ndim() + own] = x.view().strides()[own];
  }
  return restrided(x, shape, strides).read_only();
}

Array expand_dims(const Array& x, int axis) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + resolve_axis("expand_dims", axis, shape.size() + 1), 1);
  return x.reshape(shape);
}

Array squeeze(const Array& x, const Axes& axes) {
  Shape shape = x.shape();
  for (const int axis : resolve_axes("squeeze", axes, shape.size())) {
    if (shape[axis] != 1 && axes.list())
      fail<ArgumentError>("squeeze: axis {} of the shape {} does not have extent 1", axis, format_shape(x.shape()));
    if (shape[axis] == 1) shape[axis] = -1;
  }
  std::erase(shape, -1);
  return x.reshape(shape);
}

Array moveaxis(const Array& x, int from, int to) {
  std::vector<int> order = resolve_axes("moveaxis", {}, x.ndim());
  from = resolve_axis("moveaxis", from, x.ndim());
  order.erase(order.begin() + from);
  order.insert(order.begin() + resolve_axis("moveaxis", to, x.ndim()), from);
  return x.transpose(order);
}

Array swapaxes(const Array& x, int first, int second) {
  std::vector<int> order = resolve_axes("swapaxes", {}, x.ndim());
  std::swap(order[resolve_axis("swapaxes", first, x.ndim())], order[resolve_axis("swapaxes", second, x.ndim())]);
  return x.transpose(order);
}

Array flip(const Array& x, const Axes& axes) {
  View view = x;
  for (const int axis : resolve_axes("flip", axes, x.ndim())) view = view.slice(axis, {}, {}, -1);
  return view;
}

Array ascontiguousarray(const Array& x) { return x.view().is_contiguous() ? x : x.copy(); }

Array concatenate(const std::vector<Array>& arrays, int axis) {
  if (arrays.empty()) fail<ArgumentError>("concatenate: there are no arrays");
  const Array& first = arrays[0];
  axis = resolve_axis("concatenate", axis, first.ndim());
  Shape shape = first.shape();
  shape[axis] = 0;
  DType dtype = first.dtype();
  for (const Array& array : arrays) {
    detail::check_same_device("concatenate", first.device(), array.device());
    Shape others = array.shape();
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape || __builtin_add_overflow(shape[axis], array.shape()[axis], &shape[axis])) {
      fail<ArgumentError>("concatenate: the shapes {} and {} do not join along axis {}", format_shape(first.shape()),
                          format_shape(array.shape()), axis);
    }
    dtype = result_type(dtype, array.dtype());
  }
  Array result = empty(shape, dtype, first.device());
  std::int64_t start = 0;
  for (const Array& array : arrays) {
    result.slice(axis, start, start + array.shape()[axis]).assign(array);
    start += array.shape()[axis];
  }
  return result;
}

Array stack(const std::vector<Array>& arrays, int axis) {
  if (arrays.empty()) fail<ArgumentError>("stack: there are no arrays");
  Shape shape = arrays[0].shape();
  DType dtype = arrays[0].dtype();
  for (const Array& array : arrays) {
    detail::check_same_device("stack", arrays[0].device(), array.device());
    if (array.shape() != shape)
      fail<ArgumentError>("stack: the shapes {} and {} differ", format_shape(shape), format_shape(array.shape()));
    dtype = result_type(dtype, array.dtype());
  }
  axis = resolve_axis("stack", axis, shape.size() + 1);
  shape.insert(shape.begin() + axis, static_cast<std::int64_t>(arrays.size()));
  Array result = empty(shape, dtype, arrays[0].device());
  const Array layers = moveaxis(result, axis, 0);
  for (std::size_t i = 0; i < arrays.size(); ++i) layers[i].assign(arrays[i]);
  return result;
}

Array roll(const Array& x, std::int64_t shift, int axis) {
  const std::int64_t extent = x.shape()[resolve_axis("roll", axis, x.ndim())];
  const std::int64_t cut = extent == 0 ? 0 : (extent - shift % extent) % extent;
  return concatenate({x.slice(axis, cut, {}), x.slice(axis, 0, cut)}, axis);
}

}  // namespace kernsmith

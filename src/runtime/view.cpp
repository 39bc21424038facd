#include <algorithm>
#include <kernsmith/view.hpp>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/layout.hpp"

namespace kernsmith {
namespace {

Shape strides_in_c_order(DType dtype, const Shape& shape) {
  byte_size(dtype, shape);
  Shape strides(shape.size());
  auto stride = static_cast<std::int64_t>(size_of(dtype));
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= std::max<std::int64_t>(shape[axis], 1))
    strides[axis] = stride;
  return strides;
}

[[noreturn]] void refuse_view(const View& view) {
  fail<ArgumentError>(
      "a view of {} with shape {}, strides {} and offset {} does not lie on whole elements within a buffer of {} bytes",
      name_of(view.dtype()), format_shape(view.shape()), format_shape(view.strides()), view.offset(),
      view.buffer().size());
}

}  // namespace

std::size_t byte_size(DType dtype, const Shape& shape) {
  if (shape.size() > View::max_rank)
    fail<ArgumentError>("an array has at most {} axes, not {}", View::max_rank, shape.size());
  auto bytes = static_cast<std::int64_t>(size_of(dtype));
  bool is_empty = false;
  for (const std::int64_t extent : shape) {
    is_empty |= extent == 0;
    if (extent < 0) fail<ArgumentError>("the shape {} has a negative extent", format_shape(shape));
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes)) {
      fail<ArgumentError>("an array of {} with shape {} would have more than 2^63 bytes", name_of(dtype),
                          format_shape(shape));
    }
  }
  return is_empty ? 0 : bytes;
}

View::View(Buffer buffer, DType dtype, const Shape& shape)
    : buffer_(std::move(buffer)),
      shape_(shape),
      strides_(strides_in_c_order(dtype, shape)),
      offset_(0),
      size_(std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies())),
      dtype_(dtype) {
  if (std::cmp_greater(nbytes(), buffer_.size())) refuse_view(*this);
}

View::View(Buffer buffer, DType dtype, Shape shape, Shape strides, std::int64_t offset)
    : buffer_(std::move(buffer)),
      shape_(std::move(shape)),
      strides_(std::move(strides)),
      offset_(offset),
      dtype_(dtype) {
  const auto element = static_cast<std::int64_t>(size_of(dtype));
  const auto room = static_cast<std::int64_t>(buffer_.size());
  size_ = static_cast<std::int64_t>(byte_size(dtype, shape_)) / element;
  bool valid = strides_.size() == shape_.size() && offset >= 0 && offset <= room && offset % element == 0;
  std::int64_t packed = element;
  for (int axis = ndim() - 1; axis >= 0 && valid && size_ > 0; packed *= shape_[axis--]) {
    if (shape_[axis] == 1) continue;
    const std::int64_t longest = room / (shape_[axis] - 1);
    valid = strides_[axis] % element == 0 && strides_[axis] >= -longest && strides_[axis] <= longest;
    contiguous_ &= strides_[axis] == packed;
  }
  if (valid && size_ > 0) valid = detail::extent_of(*this).begin >= 0 && detail::extent_of(*this).end <= room;
  if (!valid) refuse_view(*this);
}

View View::with(Shape shape, Shape strides, std::int64_t offset) const {
  View view(buffer_, dtype_, std::move(shape), std::move(strides), offset);
  view.read_only_ = read_only_;
  return view;
}

View View::slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                 std::int64_t step) const {
  if (axis < -ndim() || axis >= ndim())
    fail<ArgumentError>("cannot slice axis {} of an array with shape {}", axis, format_shape(shape_));
  if (step == 0) fail<ArgumentError>("a slice's step cannot be 0");
  if (axis < 0) axis += ndim();
  const std::int64_t extent = shape_[axis];
  step = std::clamp(step, -extent - 1, extent + 1);
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const std::int64_t highest = lowest + extent;
  const auto place = [&](std::int64_t index) {
    return std::clamp(index < 0 ? index + extent : index, lowest, highest);
  };
  const std::int64_t first = start ? place(*start) : step > 0 ? lowest : highest;
  const std::int64_t end = stop ? place(*stop) : step > 0 ? highest : lowest;
  Shape shape = shape_;
  Shape strides = strides_;
  shape[axis] = std::max<std::int64_t>(0, (end - first + step - (step > 0 ? 1 : -1)) / step);
  if (shape[axis] > 1) strides[axis] *= step;
  const bool empty = shape[axis] == 0 || size_ == 0;
  return with(std::move(shape), std::move(strides), empty ? offset_ : offset_ + first * strides_[axis]);
}

View View::transpose() const {
  return with({shape_.rbegin(), shape_.rend()}, {strides_.rbegin(), strides_.rend()}, offset_);
}

View View::reshape(const Shape& shape) const {
  if (!contiguous_ || std::cmp_not_equal(byte_size(dtype_, shape), nbytes())) {
    fail<ArgumentError>("cannot reshape {} to {}: {}", format_shape(shape_), format_shape(shape),
                        contiguous_ ? "the sizes differ" : "the array is not contiguous; reshape a copy");
  }
  return with(shape, strides_in_c_order(dtype_, shape), offset_);
}

View View::read_only() const {
  View view = *this;
  view.read_only_ = true;
  return view;
}

}  // namespace kernsmith

#include <kernsmith/ragged.hpp>

#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/plan/recording.hpp"

namespace kernsmith {

struct detail::RaggedState {
  Array data;
  std::vector<Shape> shapes;
  std::vector<std::int64_t> starts;
  Array layout;
};

namespace {

// With the end of the last item after them.
std::vector<std::int64_t> packed_starts(const std::vector<Shape>& shapes) {
  std::vector<std::int64_t> starts{0};
  for (const Shape& shape : shapes) {
    const auto size = static_cast<std::int64_t>(byte_size(DType::UInt8, shape));
    if (size > INT64_MAX - starts.back()) fail<ArgumentError>("a ragged array cannot have more than 2^63 elements");
    starts.push_back(starts.back() + size);
  }
  return starts;
}

std::vector<Shape> shapes_of(const std::vector<Array>& items) {
  if (items.empty()) fail<ArgumentError>("a ragged array with no items needs a type; make it from shapes");
  std::vector<Shape> shapes;
  for (const Array& item : items) {
    detail::check_same_device("a ragged array", items[0].device(), item.device());
    if (item.dtype() != items[0].dtype()) {
      fail<ArgumentError>("item {} of a ragged array is {}, and the first is {}", shapes.size(), name_of(item.dtype()),
                          name_of(items[0].dtype()));
    }
    shapes.push_back(item.shape());
  }
  return shapes;
}

RaggedArray zeros_for(const std::vector<Array>& items) {
  const std::vector<Shape> shapes = shapes_of(items);
  return RaggedArray(shapes, items[0].dtype(), items[0].device());
}

}  // namespace

RaggedArray::RaggedArray(const std::vector<Shape>& shapes, DType dtype, const Device& device)
    : RaggedArray(zeros({packed_starts(shapes).back()}, dtype, device), shapes) {}

RaggedArray::RaggedArray(const std::vector<Array>& items) : RaggedArray(zeros_for(items)) {
  for (std::int64_t i = 0; i < size(); ++i) (*this)[i].assign(items[i]);
}

RaggedArray::RaggedArray(const Array& data, std::vector<Shape> shapes, std::vector<std::int64_t> starts) {
  if (!data.view().is_contiguous()) fail<ArgumentError>("the data of a ragged array must be contiguous");
  if (starts.empty()) {
    starts = packed_starts(shapes);
    if (starts.back() != data.size())
      fail<ArgumentError>("the items of a ragged array have {} elements, and its data {}", starts.back(), data.size());
    starts.pop_back();
  }
  if (starts.size() != shapes.size())
    fail<ArgumentError>("a ragged array has {} shapes and {} starts", shapes.size(), starts.size());
  std::vector<std::int64_t> table;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    const auto size = static_cast<std::int64_t>(byte_size(DType::UInt8, shape));
    if (starts[i] < 0 || size > data.size() - starts[i]) {
      fail<ArgumentError>(
          "item {} of a ragged array, with shape {} from element {}, does not lie within its {} elements", i,
          format_shape(shape), starts[i], data.size());
    }
    table.insert(table.end(), {starts[i], shape.empty() ? 1 : shape[0],
                               detail::element_count({shape.begin() + !shape.empty(), shape.end()})});
  }
  const Array flat = data.view().reshape({data.size()});
  const detail::Unrecorded at_once;
  const Array layout = asarray(table.data(), DType::Int64, {std::ssize(shapes), 3}, data.device()).read_only();
  state_ =
      std::make_shared<detail::RaggedState>(detail::RaggedState{flat, std::move(shapes), std::move(starts), layout});
}

std::int64_t RaggedArray::size() const { return std::ssize(state_->shapes); }

Array RaggedArray::operator[](std::int64_t index) const {
  if (index < -size() || index >= size())
    fail<ArgumentError>("a ragged array of {} items has no item {}", size(), index);
  if (index < 0) index += size();
  const Shape& shape = state_->shapes[index];
  const std::int64_t start = state_->starts[index];
  return state_->data.view().slice(0, start, start + detail::element_count(shape)).reshape(shape);
}

std::vector<Array> RaggedArray::items() const {
  std::vector<Array> all;
  all.reserve(size());
  for (std::int64_t i = 0; i < size(); ++i) all.push_back((*this)[i]);
  return all;
}

const Array& RaggedArray::data() const { return state_->data; }
const std::vector<Shape>& RaggedArray::shapes() const { return state_->shapes; }
const std::vector<std::int64_t>& RaggedArray::starts() const { return state_->starts; }
const Array& RaggedArray::layout() const { return state_->layout; }

}  // namespace kernsmith

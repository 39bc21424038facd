#include "array/cell.hpp"
#include "array/map.hpp"
#include "array/writing.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/layout.hpp"
#include "runtime/numbers.hpp"

namespace kernsmith {

Array::Array(View view) : cell_(std::make_shared<detail::Cell>(std::move(view))) {}

const View& Array::view() const { return cell_->view(); }
bool Array::is_pending() const { return !cell_->is_settled(); }
Device Array::device() const { return cell_->device; }
DType Array::dtype() const { return cell_->dtype; }
const Shape& Array::shape() const { return cell_->shape; }
std::int64_t Array::size() const { return cell_->size; }

Array& Array::operator=(const Array& other) & { return *this = Array(other); }

Array& Array::operator=(Array&& other) & noexcept {
  if (detail::Recording* recording = detail::Recording::current(); recording != nullptr && this != &other) {
    const auto memory_of = [](const Array& array) { return array.cell_ != nullptr ? array.cell_->memory() : nullptr; };
    recording->rebinding.note_change(this, cell_.get(), memory_of(*this), other.cell_.get());
    recording->rebinding.note_change(&other, other.cell_.get(), memory_of(other), nullptr);
  }
  cell_ = std::move(other.cell_);
  return *this;
}

void Array::assign(Operand value) const&& {
  if (is_pending() && cell_.use_count() == 1)
    fail<ArgumentError>(
        "this writes to a new array that nothing keeps; to write at the positions in an array, use set()");
  assign(std::move(value));
}

void Array::assign(Operand value) const& {
  const View& target = view();
  detail::store(detail::value_to_write(target, target.shape(), value), target);
}

Array Array::copy(const Device& device) const {
  if (device == this->device()) return detail::evaluate(detail::node_of(*this), device);
  Array result = empty(shape(), dtype(), device);
  device.queue().copy(result, view().is_contiguous() ? *this : copy());
  return result;
}

Array Array::astype(DType dtype) const {
  const detail::NodePtr node = detail::cast(detail::operand_of(*this), dtype);
  return detail::defer(dtype != this->dtype() ? node : detail::call("same", dtype, dtype, {node}), device());
}

std::size_t Array::count_of(std::optional<DType> type, std::size_t size) const {
  if (type && type != dtype())
    fail<ArgumentError>("cannot read an array of {} as {}", name_of(dtype()), name_of(*type));
  if (!type && (ndim() == 0 || shape().back() * size_of(dtype()) != size)) {
    fail<ArgumentError>("cannot read an array of {} with shape {} as structs of {} bytes, which must be its last axis",
                        name_of(dtype()), format_shape(shape()), size);
  }
  return view().nbytes() / size;
}

void Array::download(void* to) const {
  const View& from = view();
  // A queue picks the elements out on the host, which for a few is quicker than compiling a kernel.
  const bool as_is = from.is_contiguous() || detail::extent_of(from).end - detail::extent_of(from).begin < (1 << 20);
  device().queue().download(to, from.nbytes(), as_is ? *this : copy());
}

void Array::read_item(DType type, void* to) const {
  if (size() != 1) fail<ArgumentError>("item: expected one element, and the shape is {}", format_shape(shape()));
  std::complex<double> element;
  download(&element);
  if (!detail::convert_number(dtype(), &element, type, to))
    fail<ArgumentError>("item: cannot read as {} {}", name_of(type), detail::describe_misfit(dtype(), &element, type));
}

}  // namespace kernsmith

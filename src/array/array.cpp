#include <kernsmith/array.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith {

void Array::assign(const Array& other) const { device().queue().copy(*this, other); }

Array Array::copy(const Device& device) const {
  Array result = empty(shape(), dtype(), device);
  result.assign(*this);
  return result;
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

void Array::download(void* to) const { device().queue().download(to, view().nbytes(), *this); }

Array empty(const Shape& shape, DType dtype, const Device& device) {
  return View(Buffer(byte_size(dtype, shape), device), dtype, shape);
}

Array full(const Shape& shape, const Argument& number, DType dtype, const Device& device) {
  Array result = empty(shape, dtype, device);
  device.queue().fill(result, number);
  return result;
}

Array zeros(const Shape& shape, DType dtype, const Device& device) { return full(shape, 0, dtype, device); }
Array empty_like(const Array& array) { return empty(array.shape(), array.dtype(), array.device()); }
Array zeros_like(const Array& array) { return zeros(array.shape(), array.dtype(), array.device()); }

Array asarray(const void* data, DType dtype, const Shape& shape, const Device& device) {
  Array result = empty(shape, dtype, device);
  device.queue().upload(result, data, result.view().nbytes());
  return result;
}

}  // namespace kernsmith

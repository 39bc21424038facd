#include <algorithm>
#include <cmath>
#include <kernsmith/math.hpp>

#include "array/cell.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"

namespace kernsmith {

Array empty(const Shape& shape, DType dtype, const Device& device) {
  return View(Buffer(byte_size(dtype, shape), device), dtype, shape);
}

Array full(const Shape& shape, const Argument& number, std::optional<DType> dtype, const Device& device) {
  const DType own = number.dtype();
  const DType widest = own == DType::Bool || own == DType::UInt64 ? own
                       : is_integer(own)                          ? DType::Int64
                       : is_complex(own)                          ? DType::Complex128
                                                                  : DType::Float64;
  Array result = empty(shape, dtype.value_or(widest), device);
  device.queue().fill(result, number);
  return result;
}

Array zeros(const Shape& shape, DType dtype, const Device& device) { return full(shape, 0, dtype, device); }
Array ones(const Shape& shape, DType dtype, const Device& device) { return full(shape, 1, dtype, device); }
Array empty_like(const Array& array) { return empty(array.shape(), array.dtype(), array.device()); }
Array zeros_like(const Array& array) { return zeros(array.shape(), array.dtype(), array.device()); }
Array ones_like(const Array& array) { return ones(array.shape(), array.dtype(), array.device()); }

Array asarray(const void* data, DType dtype, const Shape& shape, const Device& device) {
  Array result = empty(shape, dtype, device);
  device.queue().upload(result, data, result.view().nbytes());
  return result;
}

Array arange(std::int64_t stop, DType dtype, const Device& device) { return arange(0, stop, 1, dtype, device); }

Array arange(std::int64_t start, std::int64_t stop, std::int64_t step, DType dtype, const Device& device) {
  if (step == 0) fail<ArgumentError>("arange: the step cannot be 0");
  __extension__ using Wide = __int128;
  const Wide count = std::max<Wide>(0, (Wide{stop} - start + step - (step > 0 ? 1 : -1)) / step);
  if (count > INT64_MAX) fail<ArgumentError>("arange: from {} to {} there are more than 2^63 numbers", start, stop);
  // Both ends must fit the type.
  for (const Wide index : {Wide{0}, count - 1}) {
    if (count > 0) detail::constant(static_cast<std::int64_t>(start + index * step), dtype);
  }
  const Array index = detail::defer(detail::position({static_cast<std::int64_t>(count)}, {1}), device);
  return (index * step + start).astype(dtype);
}

Array detail::real_range(double start, double stop, double step, DType dtype, const Device& device) {
  const double count = std::ceil((stop - start) / step);
  if (step == 0 || !(count < 0x1p62))
    fail<ArgumentError>("arange: steps of {} do not get from {} to {}", step, start, stop);
  const Array index = defer(position({static_cast<std::int64_t>(std::max(count, 0.0))}, {1}), device);
  // NumPy's step is the difference of its first two numbers.
  return (index.astype(widest_type(DType::Float32, device)) * ((start + step) - start) + start).astype(dtype);
}

Array linspace(double start, double stop, std::int64_t count, DType dtype, const Device& device) {
  const Array index = detail::defer(detail::position({count}, {1}), device);
  const double step = count > 1 ? (stop - start) / static_cast<double>(count - 1) : 0;
  const Array values = where(index == std::max<std::int64_t>(count - 1, 1), stop,
                             index.astype(detail::widest_type(DType::Float32, device)) * step + start);
  return (is_integer(dtype) ? floor(values) : values).astype(dtype);
}

Array eye(std::int64_t size, DType dtype, const Device& device) {
  return (detail::defer(detail::position({size, size}, {1, -1}), device) == 0).astype(dtype);
}

}  // namespace kernsmith

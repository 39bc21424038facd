#include "solvers/imaging/pixels.hpp"

#include <algorithm>
#include <cmath>
#include <kernsmith/boundary.hpp>
#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::imaging {

namespace detail {

void check_mode(Boundary mode) {
  if (mode == Boundary::Skip) fail<ArgumentError>("the mode 'skip' is only for stencils");
}

Extents extents_of(const Array& image, std::string_view what) {
  const Shape& shape = image.shape();
  if (shape.size() != 2 && shape.size() != 3) {
    fail<ArgumentError>("{} has shape {}; expected (height, width) or (height, width, channels)", what,
                        format_shape(shape));
  }
  if (is_complex(image.dtype())) fail<ArgumentError>("{} is {}; expected real numbers", what, name_of(image.dtype()));
  const Extents extents{shape[0], shape[1], shape.size() == 3 ? shape[2] : 1};
  if (std::max(extents.height, extents.width) * std::max<std::int64_t>(extents.channels, 1) > 1 << 28) {
    fail<ArgumentError>("{} has shape {}; a row or a column may hold at most 2^28 numbers", what, format_shape(shape));
  }
  return extents;
}

void check_device(const Array& other, const Device& device, std::string_view what) {
  if (other.device() != device)
    fail<ArgumentError>("{} is on {}; expected it on {}", what, other.device().id(), device.id());
}

std::pair<double, double> range_of(DType dtype) {
  if (is_floating(dtype)) {
    const double most = dtype == DType::Float16   ? 65504
                        : dtype == DType::Float32 ? std::numeric_limits<float>::max()
                                                  : std::numeric_limits<double>::max();
    return {-most, most};
  }
  const bool has_sign = is_signed_integer(dtype);
  const double end = std::ldexp(1, static_cast<int>(8 * size_of(dtype)) - int{has_sign});
  return {has_sign ? -end : 0, std::floor(std::nextafter(end, 0))};
}

DType result_type_of(DType own, std::optional<DType> wanted) {
  if (wanted && (*wanted == DType::Bool || is_complex(*wanted)))
    fail<ArgumentError>("the result cannot be {}; expected an integer or floating type", name_of(*wanted));
  return wanted.value_or(own == DType::Bool ? DType::Float32 : own);
}

DType real_type_of(std::initializer_list<DType> types, const Device& device) {
  const bool fits = std::ranges::all_of(types, [](DType each) { return each == DType::Float32 || size_of(each) <= 2; });
  const DType real = fits ? DType::Float32 : DType::Float64;
  solvers::check_precision(real, device);
  return real;
}

Array readable(const Array& image) {
  if (image.dtype() == DType::Bool) return image.astype(DType::UInt8);
  return image.dtype() == DType::Float16 ? image.astype(DType::Float32) : ascontiguousarray(image);
}

Array converted(const Array& values, DType dtype) {
  if (values.dtype() == dtype) return values;
  if (is_floating(dtype)) return values.astype(dtype);
  const auto [lowest, highest] = range_of(dtype);
  const Array real = values.astype(real_type_of({values.dtype(), dtype}, values.device()));
  return where(isnan(real), 0, clip(rint(real), lowest, highest)).astype(dtype);
}

}  // namespace detail
}  // namespace kernsmith::imaging

#include "solvers/imaging/warp.hpp"

#include <kernsmith/shapes.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/imaging/kernels.hpp"
#include "solvers/imaging/pixels.hpp"
#include "solvers/imaging/separable.hpp"

namespace kernsmith::imaging {
namespace detail {
namespace {

Array shift_field(const Array& shift, std::string_view name, const Shape& plane, DType dtype, const Device& device) {
  check_device(shift, device, name);
  const Shape& shape = shift.shape();
  const auto fits = [](std::int64_t given, std::int64_t wanted) { return given == wanted || given == 1; };
  if (shape.size() > 2 || !std::equal(shape.rbegin(), shape.rend(), plane.rbegin(), fits))
    fail<ArgumentError>("{} has shape {}; expected the image's, {}", name, format_shape(shape), format_shape(plane));
  if (is_complex(shift.dtype())) fail<ArgumentError>("{} is {}; expected real numbers", name, name_of(shift.dtype()));
  const Array typed = shift.dtype() == dtype ? shift : shift.astype(dtype);
  return ascontiguousarray(shape == plane ? typed : broadcast_to(typed, plane));
}

}  // namespace

Array scaled_warp(const Array& image, const Array& dx, const Array& dy, double scale, const WarpOptions& options) {
  const auto [height, width, channels] = extents_of(image);
  const int order = options.order;
  if (order != 0 && order != 1 && order != 3 && order != 5)
    fail<ArgumentError>("the order is {}; expected 0, 1, 3 or 5", order);
  detail::check_mode(options.mode);
  const Device device = image.device();
  const DType dtype = result_type_of(image.dtype(), options.dtype), real = real_type_of({image.dtype(), dtype}, device);
  const DType exact = device.info().has_float64 ? DType::Float64 : DType::Float32;
  const bool is_precise = real == DType::Float64 || dx.dtype() == DType::Float64 || dy.dtype() == DType::Float64;
  const DType shift = is_precise ? exact : DType::Float32;
  const Array across = shift_field(dx, "dx", {height, width}, shift, device);
  const Array down = shift_field(dy, "dy", {height, width}, shift, device);
  if (image.size() == 0) return empty(image.shape(), dtype, device);

  Array source = readable(image);
  std::int64_t pad = 0;
  if (options.prefilter && order > 1) {
    // Beyond these two kinds of edge, the coefficients settle only after the prefilter's reach.
    const Taps& taps = spline_prefilter(order, real);
    if (options.mode == Boundary::Nearest || options.mode == Boundary::GridConstant) pad = std::ssize(taps);
    const Array coefficients = empty({height + 2 * pad, width + 2 * pad, channels}, real, device);
    const Boundary mode = options.mode == Boundary::Constant ? Boundary::Mirror : options.mode;
    filter_into(coefficients, source, {taps, taps, mode, options.cval, pad}, real);
    source = coefficients;
  }
  const Array result = empty(image.shape(), stored_type(dtype), device);
  Macros macros(real);
  macros.reads(source.dtype()).writes(result.dtype()).type("shift_t", shift).type("exact_t", exact);
  macros.number("KS_ORDER", order).number("KS_IS_GRAY", int{channels == 1});
  const Kernel kernel = macros.kernel("warp", {"splines.h", "warp.cu"}, device);
  in_bands(height, 200.0 * double(width * channels), device, [&](std::int64_t first, std::int64_t count) {
    kernel(pixel_threads(width, count, device), result, source, across, down, scale, height, width, channels, pad,
           options.mode, options.cval, first);
  });
  return converted(result, dtype);
}

}  // namespace detail

Array warp(const Array& image, const Array& dx, const Array& dy, const WarpOptions& options) {
  return detail::scaled_warp(image, dx, dy, 1, options);
}

}  // namespace kernsmith::imaging

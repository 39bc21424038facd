#include <cmath>
#include <kernsmith/fft.hpp>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/solvers/imaging/lensing.hpp>
#include <numbers>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/imaging/kernels.hpp"
#include "solvers/imaging/pixels.hpp"
#include "solvers/imaging/separable.hpp"
#include "solvers/imaging/warp.hpp"

namespace kernsmith::imaging {
namespace {

struct SkyField {
  std::string_view name;
  const Array& values;
};

// The shape of the maps that these arrays are, or are the coefficients of.
Shape sky_shape(std::initializer_list<SkyField> fields, const LensOptions& options) {
  Shape shape = options.shape;
  if (!shape.empty() && shape.size() != 2)
    fail<ArgumentError>("the shape is {}; expected (height, width)", format_shape(shape));
  for (const auto& [name, values] : fields) {
    if (values.ndim() != 2 || values.size() == 0)
      fail<ArgumentError>("{} has shape {}; expected (height, width)", name, format_shape(values.shape()));
    detail::check_device(values, fields.begin()->values.device(), name);
    if (shape.empty() && !is_complex(values.dtype())) shape = values.shape();
  }
  const bool is_guessed = shape.empty();
  if (is_guessed) shape.assign(2, fields.begin()->values.shape()[0]);
  const Shape half{shape[0], shape[1] / 2 + 1};
  for (const auto& [name, values] : fields) {
    if (values.shape() == shape) continue;
    const std::string given = format_shape(values.shape());
    if (!is_complex(values.dtype()))
      fail<ArgumentError>("{} has shape {}; expected {}", name, given, format_shape(shape));
    if (values.shape() == half) continue;
    fail<ArgumentError>("{} has {} Fourier coefficients; expected {} or {}{}", name, given, format_shape(half),
                        format_shape(shape), is_guessed ? ", or the option shape for a map that is not square" : "");
  }
  return shape;
}

Array as_map(const SkyField& field, const Shape& shape) {
  if (!is_complex(field.values.dtype())) {
    const DType real = detail::real_type_of({field.values.dtype()}, field.values.device());
    return field.values.dtype() == real ? field.values : field.values.astype(real);
  }
  if (field.values.shape() != shape) return fft::irfft2(field.values, {.sizes = shape});
  const Array map = fft::ifft2(field.values);
  if (max(abs(imag(map))).item<double>() > 1e-4 * max(abs(real(map))).item<double>()) {
    fail<ArgumentError>(
        "{} is complex, but not the Fourier coefficients of a real map; lens the parts of a complex "
        "map one by one",
        field.name);
  }
  return real(map).copy();
}

Array as_spectrum(const SkyField& field, const Shape& shape) {
  return field.values.shape() != shape ? field.values : fft::rfft2(as_map(field, shape));
}

double pixel_size_of(const LensOptions& options) {
  const double size = options.pixel_size.value_or(1);
  if (!(size > 0) || !std::isfinite(size))
    fail<ArgumentError>("the pixel size is {}; expected a positive number", size);
  return size;
}

// Along axis 0 or 1. The wave at Nyquist's frequency has no slope at the pixels.
Array derivative(const Array& spectrum, int axis, const Shape& shape, double pixel_size) {
  const std::int64_t count = shape[axis];
  std::vector<double> waves(spectrum.shape()[axis]);
  for (std::int64_t i = 0; i < std::ssize(waves); ++i) {
    const std::int64_t turns = 2 * i == count ? 0 : 2 * i < count ? i : i - count;
    waves[i] = 2 * std::numbers::pi * double(turns) / (double(count) * pixel_size);
  }
  const DType dtype = spectrum.dtype() == DType::Complex128 ? DType::Float64 : DType::Float32;
  const Array k =
      solvers::upload_reals(waves, dtype, spectrum.device()).reshape(axis == 0 ? Shape{-1, 1} : Shape{1, -1});
  return fft::irfft2(make_complex(-k * imag(spectrum), k * real(spectrum)), {.sizes = shape});
}

}  // namespace

Array lens(const Array& map, const Deflection& deflection, const LensOptions& options) {
  const SkyField source{"the map", map}, dx{"dx", deflection.dx}, dy{"dy", deflection.dy};
  const Shape shape = sky_shape({source, dx, dy}, options);
  return detail::scaled_warp(as_map(source, shape), as_map(dx, shape), as_map(dy, shape), 1 / pixel_size_of(options),
                             {.order = options.order, .prefilter = options.prefilter});
}

Array lens(const Array& map, const Array& potential, const LensOptions& options) {
  LensOptions shaped = options;
  shaped.shape = sky_shape({{"the map", map}, {"the potential", potential}}, options);
  return lens(map, deflection(potential, shaped), shaped);
}

Deflection deflection(const Array& potential, const LensOptions& options) {
  if (!options.pixel_size)
    fail<ArgumentError>("a potential needs the size of a pixel; give 1 for one in square pixels");
  const double pixel_size = pixel_size_of(options);
  const SkyField field{"the potential", potential};
  const Shape shape = sky_shape({field}, options);
  const Array spectrum = as_spectrum(field, shape);
  return {derivative(spectrum, 1, shape, pixel_size), derivative(spectrum, 0, shape, pixel_size)};
}

Deflection inverse_deflection(const Deflection& deflection, const LensOptions& options) {
  const int order = options.order;
  if (order != 1 && order != 3 && order != 5) fail<ArgumentError>("the order is {}; expected 1, 3 or 5", order);
  const double pixel_size = pixel_size_of(options);
  const SkyField dx{"dx", deflection.dx}, dy{"dy", deflection.dy};
  const Shape shape = sky_shape({dx, dy}, options);
  const std::array maps{as_map(dx, shape), as_map(dy, shape)};
  const Device device = maps[0].device();
  const DType real = detail::real_type_of({maps[0].dtype(), maps[1].dtype()}, device);
  const detail::Taps& taps = detail::spline_prefilter(options.prefilter ? order : 1, real);
  const Array fields = empty({2, shape[0], shape[1]}, real, device), result = empty_like(fields);
  for (int k = 0; k < 2; ++k)
    detail::filter_into(fields[k], detail::readable(maps[k]), {taps, taps, Boundary::Wrap}, real);
  const Array failures = zeros({}, DType::Int32, device);
  const Kernel kernel =
      detail::Macros(real).reads(real).number("KS_ORDER", order).kernel("invert", {"splines.h", "invert.cu"}, device);
  const double epsilon = real == DType::Float64 ? 0x1p-52 : 0x1p-23;
  detail::in_bands(shape[0], 4000.0 * double(shape[1]), device, [&](std::int64_t first, std::int64_t count) {
    kernel(detail::pixel_threads(shape[1], count, device), result, failures, fields, pixel_size, shape[0], shape[1],
           epsilon, first);
  });
  if (const auto failed = failures.item<std::int32_t>(); failed != 0) {
    warn(fmt::format("the deflection has no inverse at {}, where it folds the sky or is not finite; those are NaN",
                     format_count(failed, "pixel")));
  }
  return {result[0], result[1]};
}

Array magnification(const Deflection& deflection, const LensOptions& options) {
  const double pixel_size = pixel_size_of(options);
  const SkyField dx{"dx", deflection.dx}, dy{"dy", deflection.dy};
  const Shape shape = sky_shape({dx, dy}, options);
  const Array across = as_spectrum(dx, shape), down = as_spectrum(dy, shape);
  const auto slope = [&](const Array& spectrum, int axis) { return derivative(spectrum, axis, shape, pixel_size); };
  const Array stretch = ((1 + slope(across, 1)) * (1 + slope(down, 0))).evaluate();
  return (stretch - slope(across, 0) * slope(down, 1)).evaluate();
}

}  // namespace kernsmith::imaging

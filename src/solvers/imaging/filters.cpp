#include <cmath>
#include <kernsmith/math.hpp>
#include <kernsmith/solvers/imaging/filters.hpp>
#include <numeric>

#include "base/errors.hpp"
#include "solvers/imaging/pixels.hpp"
#include "solvers/imaging/separable.hpp"

namespace kernsmith::imaging {
namespace {

detail::Taps gaussian_taps(double sigma, std::int64_t count, const BlurOptions& options) {
  if (!(sigma >= 0)) fail<ArgumentError>("sigma is {}; expected 0 or more", sigma);
  if (!(options.truncate >= 0)) fail<ArgumentError>("truncate is {}; expected 0 or more", options.truncate);
  const double reach = options.truncate * sigma + 0.5;
  if (!(reach <= 1 << 26))
    fail<ArgumentError>("sigma {} times truncate {} is more than 2^26 pixels", sigma, options.truncate);
  detail::Taps taps{1};
  for (auto k = static_cast<std::int64_t>(reach); k > 0; --k) {
    const double distance = static_cast<double>(k) / sigma;
    detail::add_folded(taps, k, std::exp(-distance * distance / 2), std::max<std::int64_t>(count, 1), options.mode);
  }
  const double total = 2 * std::accumulate(taps.rbegin(), taps.rend(), 0.0) - taps[0];
  for (double& tap : taps) tap /= total;
  return taps;
}

}  // namespace

Array gaussian_blur(const Array& image, double sigma, const BlurOptions& options) {
  return gaussian_blur(image, {sigma, sigma}, options);
}

Array gaussian_blur(const Array& image, std::array<double, 2> sigmas, const BlurOptions& options) {
  detail::check_mode(options.mode);
  const detail::Extents extents = detail::extents_of(image);
  const DType dtype = detail::result_type_of(image.dtype(), options.dtype);
  const detail::Separable filter{gaussian_taps(sigmas[0], extents.height, options),
                                 gaussian_taps(sigmas[1], extents.width, options), options.mode, options.cval};
  const Array result = empty(image.shape(), detail::stored_type(dtype), image.device());
  filter_into(result, detail::readable(image), filter, detail::real_type_of({image.dtype(), dtype}, image.device()));
  return detail::converted(result, dtype);
}

Array to_gray(const Array& image, const GrayOptions& options) {
  const std::int64_t channels = detail::extents_of(image).channels;
  if (channels < 1 || channels > 4)
    fail<ArgumentError>("the image has {} channels; expected gray or RGB, with or without alpha", channels);
  for (const double weight : options.weights) {
    if (!std::isfinite(weight)) fail<ArgumentError>("a weight is {}; expected a finite number", weight);
  }
  const DType dtype = detail::result_type_of(image.dtype(), options.dtype);
  if (channels < 3) {
    const Array gray = image.ndim() == 2 ? image : image[{ellipsis, 0}];
    return gray.dtype() == dtype ? gray.copy() : detail::converted(gray, dtype);
  }
  const DType real = detail::real_type_of({image.dtype(), dtype}, image.device());
  const auto part = [&](int channel) { return options.weights[channel] * image[{ellipsis, channel}].astype(real); };
  return detail::converted(part(0) + part(1) + part(2), dtype);
}

Array normalize(const Array& image, double low, double high, std::optional<DType> dtype) {
  if (!std::isfinite(high - low) || low == high)
    fail<ArgumentError>("the range is {} to {}; expected two different, finite numbers", low, high);
  if (is_complex(image.dtype())) fail<ArgumentError>("the image is {}; expected real numbers", name_of(image.dtype()));
  const bool has_float64 = image.device().info().has_float64;
  const DType result =
      dtype.value_or(image.dtype() == DType::Float32 || !has_float64 ? DType::Float32 : DType::Float64);
  if (!is_floating(result)) fail<ArgumentError>("the result cannot be {}; expected a floating type", name_of(result));
  // The ends of a narrow range far from zero need all their digits.
  const bool is_plain =
      static_cast<float>(low) == low && (image.dtype() == DType::Float32 || size_of(image.dtype()) <= 2);
  const DType real = has_float64 && (result == DType::Float64 || !is_plain) ? DType::Float64 : DType::Float32;
  return detail::converted((image.astype(real) - low) / ((high - low) / 2) - 1, result);
}

}  // namespace kernsmith::imaging

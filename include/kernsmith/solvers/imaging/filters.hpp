#pragma once

#include <array>
#include <kernsmith/array.hpp>
#include <kernsmith/boundary.hpp>

namespace kernsmith::imaging {

struct BlurOptions {
  Boundary mode = Boundary::Reflect;
  /// What the constant modes put beyond the edge.
  double cval = 0;
  /// The filter reaches int(truncate * sigma + 0.5) pixels each way, which may be at most 2^26.
  double truncate = 4;
  /// The result's type; by default the image's. Integers are rounded once, at the end, and clipped.
  std::optional<DType> dtype = {};
};

/// scipy's gaussian_filter on each channel. A sigma of 0 leaves its axis alone.
Array gaussian_blur(const Array& image, double sigma, const BlurOptions& options = {});
/// With one sigma for y and one for x.
Array gaussian_blur(const Array& image, std::array<double, 2> sigmas, const BlurOptions& options = {});

/// The weights of red, green and blue in OpenCV and Pillow, and in scikit-image.
inline constexpr std::array<double, 3> rec601{0.299, 0.587, 0.114}, rec709{0.2125, 0.7154, 0.0721};

struct GrayOptions {
  std::array<double, 3> weights = rec601;
  /// As for a blur.
  std::optional<DType> dtype = {};
};

/// The weighted sum of three channels, as (height, width). Alpha is dropped, and a gray image stays as it is.
Array to_gray(const Array& image, const GrayOptions& options = {});

/// 2 (x - low) / (high - low) - 1, for an array of any shape. Nothing is clipped. By default float32 stays float32, and
/// all else becomes float64 if the device has that.
Array normalize(const Array& image, double low = 0, double high = 255, std::optional<DType> dtype = {});

}  // namespace kernsmith::imaging

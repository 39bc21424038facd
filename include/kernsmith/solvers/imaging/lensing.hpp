#pragma once

#include <kernsmith/array.hpp>

/// Lensing on a flat, periodic sky. A complex array stands for the Fourier coefficients of a real map, as numpy.fft's
/// rfft2 or fft2 gives them.
namespace kernsmith::imaging {

/// Along x and y, in the unit of `pixel_size`.
struct Deflection {
  Array dx;
  Array dy;
};

struct LensOptions {
  /// The side of a pixel, as an angle. Unset, deflections are in pixels, and a potential is refused.
  std::optional<double> pixel_size = {};
  /// As for a warp.
  int order = 3;
  bool prefilter = true;
  /// (height, width), for a map that is not square and is known only by Fourier coefficients.
  Shape shape = {};
};

/// The map at x + d(x).
Array lens(const Array& map, const Deflection& deflection, const LensOptions& options = {});
/// The same with d the gradient of `potential`.
Array lens(const Array& map, const Array& potential, const LensOptions& options);

/// The gradient of a potential, by its Fourier series.
Deflection deflection(const Array& potential, const LensOptions& options);

/// The e with e(x) + d(x + e(x)) = 0, which undoes d. Where Newton's method finds none, or d folds the sky there, it is
/// NaN and draws a warning. It waits for the device.
Deflection inverse_deflection(const Deflection& deflection, const LensOptions& options = {});

/// The determinant of the magnification matrix, 1 + grad d. A source's area grows by its reciprocal.
Array magnification(const Deflection& deflection, const LensOptions& options = {});

}  // namespace kernsmith::imaging

#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/boundary.hpp>

namespace kernsmith::imaging {

struct WarpOptions {
  /// Of the B-spline: 0, 1, 3 or 5.
  int order = 3;
  Boundary mode = Boundary::Wrap;
  double cval = 0;
  /// Without it, the pixels are taken for the spline's coefficients, which smooths them at orders 3 and 5.
  bool prefilter = true;
  /// The result's type; by default the image's. Integers are rounded and clipped.
  std::optional<DType> dtype = {};
};

/// Samples each channel at (row + dy, column + dx), as scipy's map_coordinates does. `dx` and `dy` are broadcast to
/// (height, width). Where one is not finite the result is NaN, or 0 in an integer type.
Array warp(const Array& image, const Array& dx, const Array& dy, const WarpOptions& options = {});

}  // namespace kernsmith::imaging

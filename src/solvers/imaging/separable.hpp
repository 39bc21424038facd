#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/boundary.hpp>

namespace kernsmith::imaging::detail {

/// The weights of a symmetric filter from its center outward. Both sides together sum to 1.
using Taps = std::vector<double>;

struct Separable {
  Taps down;
  Taps across;
  Boundary mode = Boundary::Reflect;
  double constant = 0;
  /// The result reaches this far beyond the image on each side.
  std::int64_t pad = 0;
};

/// Filters a `readable` image into `result`, which starts at a multiple of four elements. `real` is the arithmetic's.
void filter_into(const Array& result, const Array& image, const Separable& filter, DType real);

/// Adds the weight of a tap at any `distance`, so that the taps need be no longer than an axis of `count` pixels.
void add_folded(Taps& taps, std::int64_t distance, double weight, std::int64_t count, Boundary mode);

/// What turns pixels into the coefficients of the B-spline through them, to the precision of `real`.
const Taps& spline_prefilter(int order, DType real);

}  // namespace kernsmith::imaging::detail

#pragma once

#include <kernsmith/solvers/imaging/warp.hpp>

namespace kernsmith::imaging::detail {

/// A warp by `scale` times the displacements.
Array scaled_warp(const Array& image, const Array& dx, const Array& dy, double scale, const WarpOptions& options);

}  // namespace kernsmith::imaging::detail

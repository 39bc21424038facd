#pragma once

#include <kernsmith/solvers/linalg/spectral.hpp>

#include "solvers/linalg/spectral/packing.hpp"

namespace kernsmith::linalg::detail {

/// Rotates symmetric matrices from both sides until they are diagonal, or others from the right until their columns are
/// orthogonal. Those have no fewer rows than columns. Without `scales`, `stack` has been scaled already.
Unpacking rotate(const Array& stack, const Array& peaks, bool scales, Problem problem, const JacobiOptions& options);

struct Diagonalization {
  Array values;
  std::optional<Array> vectors;
  Array converged, peaks;
  bool has_failure;
};

/// Of a stack of symmetric matrices. It waits for the device.
Diagonalization diagonalize(const Array& stack, const JacobiOptions& options);

}  // namespace kernsmith::linalg::detail

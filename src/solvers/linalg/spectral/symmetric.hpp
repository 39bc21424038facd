#pragma once

#include <kernsmith/solvers/linalg/spectral.hpp>

/// The eigenvalues and vectors of a stack of symmetric matrices. These wait for the device.
namespace kernsmith::linalg::detail {

struct Diagonalization {
  Array values;
  std::optional<Array> vectors;
  Array converged, peaks;
  bool has_failure;
};

/// By one of the two methods below, as the order decides.
Diagonalization diagonalize(const Array& stack, const JacobiOptions& options);

Diagonalization diagonalize_by_rotations(const Array& stack, const JacobiOptions& options);

/// Makes the matrices tridiagonal, and cuts those into leaves, which it rotates and then merges.
Diagonalization diagonalize_by_division(const Array& stack, const JacobiOptions& options);

}  // namespace kernsmith::linalg::detail

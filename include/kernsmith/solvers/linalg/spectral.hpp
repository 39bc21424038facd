#pragma once

#include <kernsmith/array.hpp>

/// Eigenvalues and singular values by Jacobi rotations, which above order 128 `eigh` applies only to small pieces. The
/// last two axes are matrices, and any others a batch. These wait for the device.
namespace kernsmith::linalg {

struct JacobiOptions {
  /// Without them, only the values are computed.
  bool vectors = true;
  /// The most passes over all pairs of columns, with the last, which finds nothing to do. Ten are usual, but an
  /// SVD may need a hundred if its rows differ hugely in scale.
  int max_sweeps = 300;
  /// Whether a matrix that does not converge, or is not finite, is a ConvergenceError that names it. If not, all its
  /// results are NaN, and `converged` is false for it.
  bool check = true;
};

struct EighResult {
  Array eigenvalues;                  ///< Ascending.
  std::optional<Array> eigenvectors;  ///< In columns.
  Array converged;                    ///< A bool for each matrix.
};

/// NumPy's `eigh` for real matrices. Only the lower triangle is read: for the upper one, pass the transpose.
EighResult eigh(const Array& matrices, const JacobiOptions& options = {});

/// The matrix is `u * diag(s) * vh`.
struct SvdResult {
  std::optional<Array> u;
  Array s;  ///< Descending.
  std::optional<Array> vh;
  Array converged;
};

/// NumPy's `svd`. With `full_matrices`, u and vh are square, which for a tall matrix is rarely wanted.
SvdResult svd(const Array& matrices, bool full_matrices = true, const JacobiOptions& options = {});

/// Only the values.
inline Array eigvalsh(const Array& matrices, JacobiOptions options = {}) {
  options.vectors = false;
  return eigh(matrices, options).eigenvalues;
}
inline Array svdvals(const Array& matrices, JacobiOptions options = {}) {
  options.vectors = false;
  return svd(matrices, false, options).s;
}

}  // namespace kernsmith::linalg

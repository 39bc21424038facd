#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::linalg::detail {

/// The QR factorization of a stack of m x n matrices with m >= n. Q stays in the form of its reflections.
class Householder {
 public:
  /// R is that of the matrices as `pack` scales them. With `splits`, tall ones are factored in chunks of rows, whose
  /// triangles are stacked and factored again.
  Householder(const Array& stack, const Array& peaks, bool splits);

  Array r() const { return r_.slice(2, 0, n_); }

  /// Q times `top` with zeros beneath it. `top` has n rows, or without `splits` up to m.
  Array times(const Array& top) const;

 private:
  struct Level {
    Array reflections, heads;
    std::int64_t chunks;
  };

  std::vector<Level> levels_;
  Array r_;
  std::int64_t n_;
};

/// `columns` orthonormal columns, the first of which are those of `stack`, where these are not zeros.
Array complete_basis(const Array& stack, std::int64_t columns);

/// Orthonormal columns that span those of a matrix.
Array orthonormal_basis(const Array& matrix);

}  // namespace kernsmith::linalg::detail

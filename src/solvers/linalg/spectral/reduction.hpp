#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::linalg::detail {

/// A stack of symmetric matrices as Q T Q' with T tridiagonal. Q stays in the form of its reflections.
class Reduction {
 public:
  /// T is that of the matrices as `pack` scales them, with zeros up to the order `length`.
  Reduction(const Array& stack, const Array& peaks, std::int64_t length);

  /// A row for each matrix. Entry i of `beside` lies between rows i and i + 1.
  Array diagonal, beside;

  /// Replaces a stack of n x n matrices by Q times them.
  void multiply(const Array& stack) const;

 private:
  std::int64_t n_, block_;
  Array reflections_;
};

}  // namespace kernsmith::linalg::detail

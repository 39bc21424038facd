#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::linalg {

namespace detail {
struct TridiagonalState;
}

/// A handle to a real tridiagonal matrix that is factored once, in float64 and without exchanging rows. It solves on
/// the device and in the type of each right-hand side, also in a plan. Safe from several threads.
///
/// The constructors throw ArgumentError for an entry that is not finite, and for a pivot that vanishes.
class Tridiagonal {
 public:
  /// Of order `n`, from (b1, c1, a, b, c, an, bn): the first row, every inner row, and the last. Three numbers
  /// (a, b, c) make all rows alike. If it is periodic, the first row also has `a` in the last column, and the last row
  /// `c` in the first.
  Tridiagonal(std::int64_t n, const std::vector<double>& coefficients, bool periodic = false);

  /// `lower` and `upper` are one shorter than `diagonal`. If it is periodic they are as long: each has an entry for
  /// each row, so the first of `lower` and the last of `upper` are the corners.
  static Tridiagonal from_diagonals(std::vector<double> lower, std::vector<double> diagonal, std::vector<double> upper,
                                    bool periodic = false);

  /// Solves for each line of `rhs` along `axis`. It may be complex.
  Array solve(const Array& rhs, int axis = -1) const;
  /// The same over `rhs`, which must be float32, float64 or complex.
  void solve_in_place(const Array& rhs, int axis = -1) const;

  std::int64_t size() const;

 private:
  explicit Tridiagonal(std::shared_ptr<detail::TridiagonalState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::TridiagonalState> state_;
};

}  // namespace kernsmith::linalg

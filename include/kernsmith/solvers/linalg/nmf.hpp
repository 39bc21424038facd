#pragma once

#include <functional>
#include <kernsmith/array.hpp>
#include <kernsmith/progress.hpp>

/// X as W H, with the least Frobenius norm of the difference. A step updates W, and then H.
namespace kernsmith::linalg {

enum class NmfMethod {
  Hals,            ///< scikit-learn's "cd".
  Multiplicative,  ///< scikit-learn's "mu".
};

enum class NmfStart {
  Svd,  ///< NNDSVD. For a rank above X's rows or columns it is Random.
  Random,
};

struct NmfOptions {
  /// `semi_nmf` has one rule of its own, and ignores this.
  NmfMethod method = NmfMethod::Hals;
  NmfStart start = NmfStart::Svd;
  /// Factors to start from instead, which are not changed. `nmf` needs both, and `semi_nmf` only `h`.
  std::optional<Array> w = {};
  std::optional<Array> h = {};
  std::int64_t max_steps = 200;
  /// It stops once ten steps have lowered the residual by no more than this part of it. With 0 it takes all steps.
  double tolerance = 1e-4;
  std::uint64_t seed = 0;
  /// In steps.
  Progress progress = {};
};

struct NmfResult {
  Array w;
  Array h;
  /// |X - W H| / |X| at the start and after each step.
  std::vector<double> residuals;
  /// Whether the tolerance ended it.
  bool converged = false;

  std::int64_t steps() const { return std::ssize(residuals) - 1; }
  /// An SVG picture of the residuals.
  std::string plot(const std::string& title = {}) const;
};

/// X, W and H have no negative entry. The rank is from 1 to 512.
/// Throws ArgumentError, with its place, for an entry that is negative or not finite.
NmfResult nmf(const Array& x, std::int64_t rank, const NmfOptions& options = {});

/// Only H has no negative entry. It is Ding, Li and Jordan's rule, whose F is W and whose G is the transpose of H.
/// The residual never rises: a step that rounding makes worse is not counted as the result.
NmfResult semi_nmf(const Array& x, std::int64_t rank, const NmfOptions& options = {});

}  // namespace kernsmith::linalg

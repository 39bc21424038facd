#include "solvers/linalg/tridiagonal/factors.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>
#include <utility>

#include "base/errors.hpp"

namespace kernsmith::linalg::detail {
namespace {

using Numbers = std::vector<double>;

// Beyond this, half of float64's digits would be lost.
constexpr double most_growth = 1e8;

[[noreturn]] void refuse_pivot(std::size_t row, double pivot) {
  fail<ArgumentError>(
      "Tridiagonal: the pivot of row {} vanishes (it is {:.3g}, counting rows from 0); the matrix is singular, or "
      "needs its rows exchanged",
      row, pivot);
}

[[noreturn]] void refuse_corners() {
  throw ArgumentError(
      "Tridiagonal: eliminating the corners magnifies errors more than 1e8 times; this periodic matrix needs its rows "
      "exchanged");
}

// Also gives the largest relative error that a pivot may have.
Factors eliminate(const Numbers& lower, const Numbers& diagonal, const Numbers& upper, double& worst_doubt) {
  const std::size_t n = diagonal.size();
  Factors factors{Numbers(n), Numbers(n), Numbers(n), {}};
  double doubt = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const double fill = i == 0 ? 0 : lower[i] * factors.backward[i - 1];
    const double growth = fill == 0 ? 0 : std::abs(fill) / std::max(std::abs(lower[i]), std::abs(diagonal[i]));
    if (!(growth <= most_growth)) refuse_pivot(i - 1, 1 / factors.scale[i - 1]);
    if (growth > factors.growth) factors.growth = growth, factors.worst_row = i - 1;
    const double pivot = diagonal[i] + fill;
    doubt = (DBL_EPSILON * std::abs(diagonal[i]) + (DBL_EPSILON + doubt) * std::abs(fill)) / std::abs(pivot);
    if (!(doubt < 0.5) || !std::isfinite(1 / pivot)) refuse_pivot(i, pivot);
    worst_doubt = std::max(worst_doubt, doubt);
    factors.scale[i] = 1 / pivot, factors.forward[i] = -lower[i] / pivot, factors.backward[i] = -upper[i] / pivot;
  }
  return factors;
}

void substitute(const Factors& factors, Numbers& x) {
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] = factors.scale[i] * x[i] + (i == 0 ? 0 : factors.forward[i] * x[i - 1]);
  for (std::size_t i = x.size() - 1; i-- > 0;) x[i] += factors.backward[i] * x[i + 1];
}

// Without its corners, a matrix may be far worse conditioned than with them. The correction then cancels a huge
// solution, which a trial shows.
void measure_cancellation(Factors& factors, const Numbers& row_sizes) {
  Numbers x = row_sizes;
  std::minstd_rand random;  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  for (double& each : x) each *= double(random()) * 0x1p-30 - 1;
  substitute(factors, x);
  const double corners = x.front() + factors.last_weight * x.back();
  double before = 0, after = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    before = std::max(before, std::abs(x[i])),
    after = std::max(after, std::abs(x[i] - factors.correction[i] * corners));
  const double growth = before / after;
  if (!(growth <= most_growth)) refuse_corners();
  if (growth > factors.growth) factors.growth = growth, factors.worst_row = x.size() - 1;
}

// The corners are a term of rank one, which the formula of Sherman and Morrison takes care of.
void add_corners(Factors& factors, double first, double last, double doubt) {
  const std::size_t n = factors.scale.size();
  Numbers& z = factors.correction = Numbers(n);
  z.front() = first, z.back() = last;
  substitute(factors, z);
  if (!std::isfinite(z.front() + z.back())) refuse_corners();
  const double far = factors.last_weight * z.back(), pivot = 1 + z.front() + far;
  if (!(std::abs(pivot) > 2 * doubt * (1 + std::abs(z.front()) + std::abs(far)))) refuse_pivot(n - 1, pivot);
  for (double& each : z) each = std::abs(each / pivot) < 1e-30 ? 0 : each / pivot;
}

}  // namespace

Factors factor_diagonals(Numbers lower, Numbers diagonal, Numbers upper) {
  const std::size_t n = diagonal.size();
  for (std::size_t i = 0; i < n; ++i) {
    if (!std::isfinite(lower[i]) || !std::isfinite(diagonal[i]) || !std::isfinite(upper[i]))
      fail<ArgumentError>("Tridiagonal: row {} is ({}, {}, {}); expected finite numbers", i, lower[i], diagonal[i],
                          upper[i]);
  }
  const double top = std::exchange(lower.front(), 0), bottom = std::exchange(upper.back(), 0);
  double doubt = 0;
  if (n == 1) diagonal[0] += top + bottom;
  if (n == 2) upper[0] += top, lower[1] += bottom;
  if (n <= 2 || (top == 0 && bottom == 0)) return eliminate(lower, diagonal, upper, doubt);
  // With this sign, the first pivot only grows.
  const double shift =
      -std::copysign(std::max({std::abs(diagonal[0]), std::abs(top), std::abs(upper[0])}), diagonal[0]);
  if (shift == 0) refuse_pivot(0, 0);
  diagonal.front() -= shift, diagonal.back() -= top / shift * bottom;
  Factors factors = eliminate(lower, diagonal, upper, doubt);
  factors.last_weight = top / shift;
  add_corners(factors, shift, bottom, doubt);
  for (std::size_t i = 0; i < n; ++i)
    diagonal[i] = std::max({std::abs(lower[i]), std::abs(diagonal[i]), std::abs(upper[i])});
  measure_cancellation(factors, diagonal);
  return factors;
}

}  // namespace kernsmith::linalg::detail

#pragma once

#include <vector>

namespace kernsmith::linalg::detail {

/// A solve as two recurrences: y[i] = scale[i] d[i] + forward[i] y[i-1], and x[i] = y[i] + backward[i] x[i+1].
/// A periodic one then takes away correction[i] (x[0] + last_weight x[n-1]).
struct Factors {
  std::vector<double> scale, forward, backward;
  std::vector<double> correction;  ///< Empty unless it is periodic.
  double last_weight = 0;
  /// By how much elimination magnifies rounding errors, and the row in which it does.
  double growth = 1;
  std::size_t worst_row = 0;
};

/// Each diagonal has an entry for each row. Throws ArgumentError.
Factors factor_diagonals(std::vector<double> lower, std::vector<double> diagonal, std::vector<double> upper);

}  // namespace kernsmith::linalg::detail

#pragma once

#include "solvers/scattering/fit/problem.hpp"

namespace kernsmith::scattering {

struct Descent {
  Trial best;
  bool converged = false;
  std::vector<std::size_t> walled = {};  ///< The parameters that it ended against values with no meaning in.
};

/// With the best scale and background, if that scale is of another order of magnitude; a descent would otherwise
/// make up for it with the sizes.
Trial match_magnitude(Problem& problem, Trial start);

/// Levenberg-Marquardt within the bounds. Progress goes on from `done`, the part of the whole fit that came before.
Descent descend(Problem& problem, Trial start, int max_iterations, double done);

/// The inverse of J^T J. The rows and columns of parameters that the data do not determine are NaN.
std::vector<std::vector<double>> covariance_at(Problem& problem, const Trial& best);

/// The range that the search covers: the bounds, or where one is left open, a decade from the start; four for a scale.
Bounds search_range(const Variables::Free& free);

/// Differential evolution. Returns a few trials that lie apart, to descend from; the best first.
std::vector<Trial> evolve(Problem& problem, const Point& start, const FitOptions& options);

}  // namespace kernsmith::scattering

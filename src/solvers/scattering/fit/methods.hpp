#pragma once

#include "solvers/scattering/fit/problem.hpp"

namespace kernsmith::scattering {

struct Descent {
  Trial best;
  bool converged = false;
};

/// Levenberg-Marquardt within the bounds. Progress goes on from `done`, the part of the whole fit that came before.
Descent descend(Problem& problem, Trial start, int max_iterations, double done);

/// The inverse of J^T J. The rows and columns of parameters that the data do not determine are NaN.
std::vector<std::vector<double>> covariance_at(Problem& problem, const Trial& best);

/// Differential evolution. Returns a few trials that lie apart, to descend from; the best first.
std::vector<Trial> evolve(Problem& problem, const Point& start, const FitOptions& options);

}  // namespace kernsmith::scattering

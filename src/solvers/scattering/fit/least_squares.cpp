#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "solvers/scattering/fit/methods.hpp"

namespace kernsmith::scattering {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// J^T J and J^T r.
struct Normal {
  MatrixXd curvature;
  VectorXd gradient;
  std::vector<std::vector<double>> columns = {};  ///< Of J.
  std::vector<std::size_t> walled = {};  ///< The parameters that cannot go downhill, since the model ends there.
};

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return VectorXd::Map(a.data(), std::ssize(a)).dot(VectorXd::Map(b.data(), std::ssize(b)));
}

// What a step in a parameter is measured against.
double size_of(const Variables::Free& free, double value) {
  return free.is_angle ? free.usual : std::max(std::abs(value), 0.01 * free.usual);
}

// Central differences, all in one batch; one-sided beside a bound, or where the model has no meaning.
Normal linearize(Problem& problem, const Trial& at, bool only_linear = false) {
  const std::vector<Variables::Free>& free = problem.variables().free();
  std::vector<Point> points{at.point};
  for (std::size_t i = 0; i < free.size(); ++i) {
    const double part = only_linear ? int{free[i].is_linear} : problem.is_single_precision() ? 1e-3 : 1e-5;
    const double step = part * size_of(free[i], at.point[i]);
    points.emplace_back(at.point)[i] = std::max(at.point[i] - step, free[i].bounds.lower);
    points.emplace_back(at.point)[i] = std::min(at.point[i] + step, free[i].bounds.upper);
  }
  const std::vector<Trial> trials = problem.evaluate(std::move(points));
  const auto usable = [&](std::size_t k) -> const Trial& { return trials[trials[k].problem.empty() ? k : 0]; };
  std::vector<std::vector<double>> columns;
  for (std::size_t i = 0; i < free.size(); ++i) {
    const Trial &low = usable(2 * i + 1), &high = usable(2 * i + 2);
    const double distance = high.point[i] - low.point[i];
    std::vector<double>& column = columns.emplace_back(at.residuals.size());
    for (std::size_t k = 0; k < column.size() && distance > 0; ++k)
      column[k] = (high.residuals[k] - low.residuals[k]) / distance;
  }
  Normal normal{MatrixXd(free.size(), free.size()), VectorXd(free.size())};
  for (Index i = 0; i < normal.gradient.size(); ++i) {
    normal.gradient[i] = dot(columns[i], at.residuals);
    if (!trials[2 * i + (normal.gradient[i] > 0 ? 1 : 2)].problem.empty()) normal.walled.push_back(i);
    for (Index k = 0; k <= i; ++k) normal.curvature(i, k) = normal.curvature(k, i) = dot(columns[i], columns[k]);
  }
  normal.columns = std::move(columns);
  return normal;
}

// J^T r as it would have to be at `from` for the linear model to give the trial's residuals. A step by this gradient
// follows the bend of a valley.
VectorXd bent_gradient(const Normal& normal, const Point& from, const Trial& trial) {
  const Index count = normal.gradient.size();
  const VectorXd step = VectorXd::Map(trial.point.data(), count) - VectorXd::Map(from.data(), count);
  VectorXd gradient = -normal.curvature.lazyProduct(step);
  for (Index i = 0; i < count; ++i) gradient[i] += dot(normal.columns[i], trial.residuals);
  return gradient;
}

// The eigenvectors of J^T J with each parameter multiplied by its `scale`; a scale of 0 holds it still.
class Axes {
 public:
  Axes(const Normal& normal, VectorXd scales) : scales_(std::move(scales)), solver_(scaled(normal.curvature)) {}

  Index size() const { return scales_.size(); }
  double curvature(Index axis) const { return std::max(solver_.eigenvalues()[axis], 0.0); }
  double part(Index parameter, Index axis) const { return solver_.eigenvectors()(parameter, axis); }
  VectorXd direction(Index axis) const { return solver_.eigenvectors().col(axis).cwiseProduct(scales_); }

 private:
  MatrixXd scaled(const MatrixXd& matrix) const { return scales_.asDiagonal() * matrix * scales_.asDiagonal(); }

  VectorXd scales_;
  Eigen::SelfAdjointEigenSolver<MatrixXd> solver_;
};

VectorXd inverse_roots(const VectorXd& squares) {
  return squares.unaryExpr(
      [](double square) { return square > 0 && std::isfinite(square) ? 1 / std::sqrt(square) : 0; });
}

// A parameter that would cross a bound stops there, and the others' steps are worked out again for that.
Point damped_step(const Problem& problem, const Point& from, const Normal& normal, const VectorXd& slope,
                  VectorXd scales, double damping) {
  const std::vector<Variables::Free>& free = problem.variables().free();
  VectorXd held = VectorXd::Zero(scales.size());
  Point to = from;
  for (bool crosses = true; crosses;) {
    const Axes axes(normal, scales);
    const VectorXd gradient = slope + normal.curvature.lazyProduct(held);
    VectorXd step = held;
    for (Index k = 0; k < axes.size(); ++k) {
      const VectorXd direction = axes.direction(k);
      step -= direction * (direction.dot(gradient) / (axes.curvature(k) + damping));
    }
    crosses = false;
    for (Index i = 0; i < step.size(); ++i) {
      if (scales[i] == 0) continue;
      const double wanted = from[i] + step[i];
      // Where a parameter has next to no effect, its step would have no end.
      const double reach = free[i].is_linear ? INFINITY : 3 * std::max(size_of(free[i], from[i]), free[i].usual);
      to[i] = std::clamp(wanted, std::max(free[i].bounds.lower, from[i] - reach),
                         std::min(free[i].bounds.upper, from[i] + reach));
      if (to[i] == wanted || std::isnan(wanted)) continue;
      // It gets there in stages: at a bound such as a scale or a width of 0, the gradient often vanishes for good.
      if (std::abs(to[i] - from[i]) > 1e-4 * size_of(free[i], to[i])) to[i] += 0.1 * (from[i] - to[i]);
      held[i] = to[i] - from[i], scales[i] = 0, crosses = true;
    }
  }
  return to;
}

// Takes the best of three dampings, each straight and bent, and raises them until one gains.
void step_down(Problem& problem, Trial& best, const Normal& normal, const VectorXd& scales, double& damping) {
  constexpr double factors[] = {0.03, 1, 30};
  while (damping < 1e12) {
    std::vector<Point> points;
    for (const double factor : factors)
      points.push_back(damped_step(problem, best.point, normal, normal.gradient, scales, damping * factor));
    std::vector<Trial> trials = problem.evaluate(points);
    for (std::size_t k = 0; k < trials.size(); ++k) {
      if (trials[k].problem.empty())
        points[k] = damped_step(problem, best.point, normal, bent_gradient(normal, best.point, trials[k]), scales,
                                damping * factors[k]);
    }
    std::ranges::move(problem.evaluate(std::move(points)), std::back_inserter(trials));
    const auto winner = std::ranges::min_element(trials, {}, &Trial::chi_squared);
    if (winner->chi_squared < best.chi_squared) {
      best = std::move(*winner);
      damping = std::max(damping * factors[(winner - trials.begin()) % std::size(factors)] / 2, 1e-12);
      return;
    }
    damping *= 3e4;
  }
}

// No slope leads away from a point of symmetry, such as a width of 0 or an angle of 90 degrees; a finite step does.
bool nudge(Problem& problem, Trial& best) {
  const std::vector<Variables::Free>& free = problem.variables().free();
  std::vector<Point> points;
  for (std::size_t i = 0; i < free.size(); ++i) {
    const double size = free[i].is_angle ? 3 * free[i].usual : std::max(std::abs(best.point[i]), free[i].usual);
    for (const double part : {-0.2, -0.01, 0.01, 0.2})
      points.emplace_back(best.point)[i] =
          std::clamp(best.point[i] + part * size, free[i].bounds.lower, free[i].bounds.upper);
  }
  std::vector<Trial> trials = problem.evaluate(std::move(points));
  const auto winner = std::ranges::min_element(trials, {}, &Trial::chi_squared);
  if (!(winner->chi_squared < (1 - 1e-5) * best.chi_squared)) return false;
  best = std::move(*winner);
  return true;
}

}  // namespace

Trial match_magnitude(Problem& problem, Trial start) {
  const std::vector<Variables::Free>& free = problem.variables().free();
  if (std::ranges::none_of(free, &Variables::Free::is_linear)) return start;
  Trial best = start;
  for (int round = 0; round < 3; ++round) {
    const Normal normal = linearize(problem, best, true);
    double damping = 1e-12;
    step_down(problem, best, normal, inverse_roots(normal.curvature.diagonal()), damping);
  }
  for (std::size_t i = 0; i < free.size(); ++i) {
    const double ratio = best.point[i] / start.point[i];
    if (free[i].is_linear && free[i].bounds.lower >= 0 && (ratio > 30 || ratio < 5e-4)) return best;
  }
  return start;
}

Descent descend(Problem& problem, Trial start, int max_iterations, double done) {
  const std::vector<Variables::Free>& free = problem.variables().free();
  const double tolerance = problem.is_single_precision() ? 1e-6 : 1e-10;
  Descent result{std::move(start)};
  Trial& best = result.best;
  VectorXd largest = VectorXd::Zero(std::ssize(free));
  double damping = 1e-2;
  for (int iteration = 1, calm = 0; iteration <= max_iterations && !result.converged; ++iteration) {
    const Normal normal = linearize(problem, best);
    // Marquardt's scaling, with a memory, so that a parameter does not run off where it has lost its effect.
    largest = (0.25 * largest).cwiseMax(normal.curvature.diagonal());
    VectorXd scales = inverse_roots(largest);
    for (Index i = 0; i < scales.size(); ++i) {
      if (best.point[i] == (normal.gradient[i] > 0 ? free[i].bounds.lower : free[i].bounds.upper)) scales[i] = 0;
    }
    result.walled = normal.walled;
    for (const std::size_t i : normal.walled) scales[static_cast<Index>(i)] = 0;
    const double before = best.chi_squared;
    step_down(problem, best, normal, scales, damping);
    calm = before - best.chi_squared <= tolerance * before ? calm + 1 : 0;
    // A step that gained nothing may only have been too timid, so the next one starts boldly.
    if (calm > 0) damping = std::min(damping, 1e-6);
    if (calm == 2 && nudge(problem, best)) calm = 0, damping = 1e-2;
    result.converged = calm == 2;
    if (!problem.report(false, iteration, 1 - (1 - done) * 8 / (iteration + 8), best.chi_squared)) break;
  }
  return result;
}

std::vector<std::vector<double>> covariance_at(Problem& problem, const Trial& best) {
  const Normal normal = linearize(problem, best);
  const Axes axes(normal, inverse_roots(normal.curvature.diagonal()));
  // Below this, a curvature is the noise of the differences.
  const double flat = problem.is_single_precision() ? 1e-7 : 1e-13;
  const Index count = axes.size();
  std::vector<std::vector<double>> covariance(count, std::vector<double>(count));
  for (Index axis = 0; axis < count; ++axis) {
    const VectorXd direction = axes.direction(axis);
    for (Index i = 0; i < count; ++i) {
      for (Index k = 0; k < count; ++k) {
        if (axes.curvature(axis) > flat) {
          covariance[i][k] += direction[i] * direction[k] / axes.curvature(axis);
        } else if (std::max(std::abs(axes.part(i, axis)), std::abs(axes.part(k, axis))) > 1e-3) {
          covariance[i][k] = NAN;
        }
      }
    }
  }
  return covariance;
}

}  // namespace kernsmith::scattering

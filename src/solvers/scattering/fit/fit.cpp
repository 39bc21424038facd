#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/scattering/fit/methods.hpp"

namespace kernsmith::scattering {
namespace {

bool is_global(const FitOptions& options) { return options.method == FitMethod::Global; }

using Matrix = std::vector<std::vector<double>>;

void check_options(const FitOptions& options) {
  if (options.population && (*options.population < 4 || *options.population > 100000))
    fail<ArgumentError>("the population is {}; expected 4 to 100000", *options.population);
  if (options.max_generations.value_or(0) < 0 || options.max_iterations < 0)
    fail<ArgumentError>("max_generations and max_iterations cannot be negative");
  if (!(options.q_range.lower < options.q_range.upper))
    fail<ArgumentError>("the q range, {} to {}, is empty", options.q_range.lower, options.q_range.upper);
  if (!(options.cutoff >= 0 && options.cutoff < 1))
    fail<ArgumentError>("cutoff is {}; expected at least 0 and less than 1", options.cutoff);
}

Descent minimize(Problem& problem, const Point& start, const FitOptions& options) {
  std::vector<Trial> trials = is_global(options) ? evolve(problem, start, options) : problem.evaluate({start});
  if (!trials[0].problem.empty()) fail<ArgumentError>("at the start of the fit: {}", trials[0].problem);
  Descent result{is_global(options) || options.max_iterations == 0 ? trials[0] : match_magnitude(problem, trials[0])};
  // A short descent tells the basins apart.
  for (std::size_t i = 0; i < trials.size() && is_global(options) && !problem.was_stopped(); ++i) {
    Descent other = descend(problem, std::move(trials[i]), std::min(options.max_iterations, 25), 0.9);
    if (other.best.chi_squared <= result.best.chi_squared) result = std::move(other);
  }
  if (problem.was_stopped() || result.converged) return result;
  return descend(problem, std::move(result.best), options.max_iterations, is_global(options) ? 0.9 : 0);
}

// Between -180 and 180 degrees, unless a tie tells the turns apart.
Trial with_angles_wrapped(Problem& problem, Trial best) {
  Point point = best.point;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Variables::Free& free = problem.variables().free()[i];
    const double wrapped = std::remainder(point[i], 360);
    if (free.is_angle && wrapped >= free.bounds.lower && wrapped <= free.bounds.upper) point[i] = wrapped;
  }
  if (point == best.point) return best;
  Trial other = std::move(problem.evaluate({point})[0]);
  return other.chi_squared <= 1.00001 * best.chi_squared + 1e-9 ? other : best;
}

void note_the_search(FitResult& result, const Variables& variables, const Descent& descent, const FitOptions& options) {
  std::vector<std::string> ranges, walled;
  for (const Variables::Free& free : variables.free()) {
    const Bounds range = search_range(free);
    if (is_global(options) && !free.is_angle && (range.lower != free.bounds.lower || range.upper != free.bounds.upper))
      ranges.push_back(fmt::format("{} from {:.3g} to {:.3g}", free.name, range.lower, range.upper));
  }
  if (!ranges.empty()) result.notes.push_back("for want of bounds, the search covered only " + join(ranges, ", "));
  walled.reserve(descent.walled.size());
  for (const std::size_t i : descent.walled) walled.push_back(variables.free()[i].name);
  if (walled.empty()) return;
  result.converged = false;
  result.notes.push_back("it ended where the model stops having a meaning, in " + join(walled, ", ") +
                         "; try another start, or a global search");
}

// By the slopes of its formula.
std::vector<FittedParameter> tied_results(const Variables& variables, const Point& best, const Matrix& covariance) {
  const std::vector<double> middle = variables.expand(best);
  Matrix slopes(variables.ties().size(), std::vector<double>(best.size()));
  for (std::size_t i = 0; i < best.size(); ++i) {
    Point moved = best;
    const double step = 1e-7 * (best[i] != 0 ? std::abs(best[i]) : 1);
    moved[i] += best[i] + step <= variables.free()[i].bounds.upper ? step : -step;
    const std::vector<double> there = variables.expand(moved);
    for (std::size_t t = 0; t < slopes.size(); ++t) {
      const std::size_t place = variables.ties()[t].place;
      slopes[t][i] = (there[place] - middle[place]) / (moved[i] - best[i]);
    }
  }
  std::vector<FittedParameter> all;
  for (const Variables::Tie& tie : variables.ties()) {
    const std::vector<double>& slope = slopes[all.size()];
    double variance = 0;
    for (std::size_t i = 0; i < best.size(); ++i) {
      for (std::size_t k = 0; k < best.size(); ++k)
        variance += slope[i] * slope[k] != 0 ? slope[i] * covariance[i][k] * slope[k] : 0;
    }
    all.push_back({tie.name, middle[tie.place], std::isnan(variance) ? INFINITY : std::sqrt(std::max(variance, 0.0))});
  }
  return all;
}

void add_parameters(FitResult& result, const Variables& variables, const Point& best, const Matrix& covariance) {
  std::vector<std::string> undetermined, at_bounds;
  for (std::size_t i = 0; i < best.size(); ++i) {
    const Variables::Free& free = variables.free()[i];
    const double deviation = std::sqrt(covariance[i][i]);
    const double room = std::min(best[i] - free.bounds.lower, free.bounds.upper - best[i]);
    const bool is_at_bound =
        room <= 1e-9 * std::abs(best[i]) || (room <= 1e-4 * deviation && room <= 1e-3 * std::abs(free.start));
    result.free.push_back({free.name, best[i], std::isnan(deviation) ? INFINITY : deviation, free.bounds, is_at_bound});
    if (std::isnan(deviation)) undetermined.push_back(free.name);
    if (is_at_bound) at_bounds.push_back(free.name);
    std::vector<double>& row = result.correlations.emplace_back();
    for (std::size_t k = 0; k < best.size(); ++k)
      row.push_back(covariance[i][k] / std::sqrt(covariance[i][i] * covariance[k][k]));
  }
  result.tied = tied_results(variables, best, covariance);
  if (!undetermined.empty())
    result.notes.push_back("the data do not determine " + join(undetermined, ", ") +
                           ": each has no effect, or one that another can undo");
  if (!at_bounds.empty())
    result.notes.push_back("at a bound, where an uncertainty means little: " + join(at_bounds, ", "));
}

FitResult solve(std::span<const Model> models, std::span<const Data> data, const Variables& variables,
                const Point& start, const FitOptions& options) {
  const auto began = std::chrono::steady_clock::now();
  Problem problem(models, data, variables, options);
  const Descent descent = minimize(problem, start, options);
  const Trial best = with_angles_wrapped(problem, descent.best);
  FitResult result;
  result.chi_squared = best.chi_squared;
  result.degrees_of_freedom = problem.degrees_of_freedom();
  result.reduced_chi_squared = best.chi_squared / static_cast<double>(result.degrees_of_freedom);
  result.converged = descent.converged && !problem.was_stopped();
  result.notes = problem.notes();
  if (!result.converged) {
    result.notes.push_back(problem.was_stopped()
                               ? "it was stopped before it converged"
                               : fmt::format("it did not converge in {} iterations", options.max_iterations));
  }
  note_the_search(result, variables, descent, options);
  Matrix covariance = covariance_at(problem, best);
  for (std::vector<double>& row : covariance) {
    for (double& value : row) value *= problem.is_weighted() ? 1 : result.reduced_chi_squared;
  }
  add_parameters(result, variables, best.point, covariance);
  result.curves = problem.curves(best);
  std::ranges::move(problem.doubts_about_smearing(best, result.curves), std::back_inserter(result.notes));
  result.evaluations = problem.evaluations();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return result;
}

Point start_of(const Variables& variables) {
  Point start;
  for (const Variables::Free& free : variables.free()) start.push_back(free.start);
  return start;
}

}  // namespace

FitResult fit(const Model& model, const Data& data, const FitOptions& options) {
  return fit({&model, 1}, {&data, 1}, options);
}

FitResult fit(std::span<const Model> models, std::span<const Data> data, const FitOptions& options) {
  if (data.empty() || (models.size() != 1 && models.size() != data.size()))
    fail<ArgumentError>("there are {} data sets and {} models; expected some data, and one model or one for each",
                        data.size(), models.size());
  check_options(options);
  std::vector<Model> each(models.begin(), models.end());
  each.resize(data.size(), models[0]);
  const Variables variables(each, options);
  return solve(each, data, variables, start_of(variables), options);
}

std::vector<FitResult> fit_series(const Model& model, std::span<const Data> data, const FitOptions& options,
                                  bool chained) {
  check_options(options);
  const Variables variables({&model, 1}, options);
  Point start = start_of(variables);
  std::vector<FitResult> results;
  bool goes_on = true;
  FitOptions own = options;
  own.progress = [&](FitProgress progress) {
    progress.in_series = results.size();
    return goes_on = !options.progress || options.progress(progress);
  };
  for (std::size_t i = 0; i < data.size() && goes_on; ++i) {
    try {
      results.push_back(solve({&model, 1}, data.subspan(i, 1), variables, start, own));
      for (std::size_t k = 0; k < start.size() && chained; ++k) start[k] = results.back().free[k].value;
    } catch (const ArgumentError& error) {
      results.push_back({.error = error.what()});
    }
  }
  return results;
}

}  // namespace kernsmith::scattering

#include "solvers/scattering/fit/problem.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "solvers/scattering/model_state.hpp"

namespace kernsmith::scattering {
namespace {

std::string name_of(const Data& data, std::size_t position) {
  return data.source.empty() ? fmt::format("data set {}", position) : printable(data.source);
}

double deviation_at(const Data& data, std::size_t i) { return data.uncertainty.empty() ? 1 : data.uncertainty[i]; }

}  // namespace

Problem::Problem(std::span<const Model> models, std::span<const Data> data, const Variables& variables,
                 const FitOptions& options)
    : variables_(variables), options_(options) {
  for (std::size_t i = 0; i < data.size(); ++i) {
    Data own = select(data[i], i);
    const DType dtype = options.dtype.value_or(models[i].device().info().has_float64 ? DType::Float64 : DType::Float32);
    is_single_ |= dtype == DType::Float32;
    size_ += own.intensity.size();
    std::unique_ptr<Smearing> smearing = make_smearing(own.points, options.accuracy);
    members_.push_back({models[i], std::move(own), std::move(smearing), {options.cutoff, dtype, options.accuracy}});
  }
  if (size_ <= variables.free().size())
    fail<ArgumentError>("{} points cannot determine {} free parameters", size_, variables.free().size());
}

Data Problem::select(const Data& data, std::size_t position) {
  const std::string name = name_of(data, position);
  Data kept = data;
  Points& points = kept.points;
  const std::size_t count = points.q.size();
  const auto columns = {&points.q,           &points.qy,         &points.dq,      &points.dq_tangential,
                        &points.slit_length, &points.slit_width, &kept.intensity, &kept.uncertainty};
  for (std::vector<double>* column : columns) {
    if (column->size() == 1 && column != &kept.intensity) column->resize(count, column->front());
    if (column->size() != count && (!column->empty() || column == &kept.intensity))
      fail<ArgumentError>("{} has {} values of q, and a column of {}", name, count, column->size());
  }
  std::size_t next = 0, unusable = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double q = points.is_2d() ? std::hypot(points.q[i], points.qy[i]) : points.q[i];
    if (q < options_.q_range.lower || q > options_.q_range.upper) continue;
    if (!std::isfinite(kept.intensity[i]) || !std::isfinite(deviation_at(kept, i)) || deviation_at(kept, i) <= 0) {
      ++unusable;
      continue;
    }
    for (std::vector<double>* column : columns) {
      if (!column->empty()) (*column)[next] = (*column)[i];
    }
    ++next;
  }
  if (next == 0) {
    fail<ArgumentError>("{} has no point with an intensity and a positive uncertainty in the q range, {} to {}", name,
                        std::max(options_.q_range.lower, 0.0), options_.q_range.upper);
  }
  for (std::vector<double>* column : columns) column->resize(std::min(next, column->size()));
  if (unusable > 0)
    notes_.push_back(fmt::format(
        "{}: {} points are left out that are masked, or lack an intensity or a positive uncertainty", name, unusable));
  if (kept.uncertainty.empty()) {
    is_weighted_ = false;
    notes_.push_back(
        name + " has no uncertainties, so each point has one of 1, and those of the results are scaled by the scatter");
  }
  return kept;
}

std::vector<Trial> Problem::evaluate(std::vector<Point> points) {
  std::vector<Trial> trials;
  std::vector<std::vector<double>> expanded;
  for (Point& point : points) {
    expanded.push_back(variables_.expand(point));
    trials.emplace_back(Trial{std::move(point)}).residuals.reserve(size_);
  }
  evaluations_ += trials.size();
  for (std::size_t m = 0; m < members_.size(); ++m) {
    const Member& member = members_[m];
    // A step in one data set's own parameter leaves the models of the others as they are.
    std::vector<Set> sets;
    std::vector<std::size_t> rows;
    for (const std::vector<double>& all : expanded) {
      Set set = variables_.set_of(all, m);
      rows.push_back(!sets.empty() && set == sets[0] ? 0 : sets.size());
      if (rows.back() == sets.size()) sets.push_back(std::move(set));
    }
    Batch batch{std::move(sets)};
    const std::vector<double> values = state_of(member.model).evaluate(*member.smearing, batch, member.options);
    const std::vector<double>& measured = member.data.intensity;
    for (std::size_t t = 0; t < trials.size(); ++t) {
      Trial& trial = trials[t];
      if (trial.problem.empty()) trial.problem = batch.problems[rows[t]];
      for (std::size_t i = 0; i < measured.size(); ++i) {
        const double residual = (values[rows[t] * measured.size() + i] - measured[i]) / deviation_at(member.data, i);
        trial.chi_squared += residual * trial.residuals.emplace_back(residual);
      }
    }
  }
  for (Trial& trial : trials) {
    if (trial.problem.empty() && !std::isfinite(trial.chi_squared))
      trial.problem = "chi squared is infinite; if the model diverges at q = 0, leave that out with a q range";
    if (!trial.problem.empty()) trial.chi_squared = INFINITY;
  }
  return trials;
}

std::vector<FittedCurve> Problem::curves(const Trial& trial) const {
  const std::vector<double> expanded = variables_.expand(trial.point);
  std::vector<FittedCurve> all;
  auto residual = trial.residuals.begin();
  for (std::size_t m = 0; m < members_.size(); ++m) {
    const Member& member = members_[m];
    Batch batch{{variables_.set_of(expanded, m)}};
    FittedCurve& curve =
        all.emplace_back(FittedCurve{member.model.name(),
                                     member.data,
                                     variables_.values_of(expanded, m),
                                     state_of(member.model).evaluate(*member.smearing, batch, member.options),
                                     {}});
    for (std::size_t i = 0; i < curve.intensity.size(); ++i, ++residual)
      curve.chi_squared += *residual * curve.residuals.emplace_back(*residual);
  }
  return all;
}

std::vector<std::string> Problem::doubts_about_smearing(const Trial& trial, std::span<const FittedCurve> fitted) const {
  std::vector<std::string> notes;
  for (std::size_t m = 0; m < members_.size() && !was_stopped_; ++m) {
    const Member& member = members_[m];
    const Points& points = member.data.points;
    const bool is_sharp = points.dq.empty() && points.slit_length.empty();
    // In 2-D this would take longer than the fit.
    if (options_.accuracy == Accuracy::Converged || is_sharp || points.is_2d() || member.data.uncertainty.empty())
      continue;
    Batch batch{{variables_.set_of(variables_.expand(trial.point), m)}};
    const std::vector<double> exact =
        state_of(member.model).evaluate(*make_smearing(points, Accuracy::Converged), batch, member.options);
    double worst = 0;
    for (std::size_t i = 0; i < exact.size() && batch.problems[0].empty(); ++i)
      worst = std::max(worst, std::abs(exact[i] - fitted[m].intensity[i]) / member.data.uncertainty[i]);
    if (worst > 1) {
      notes.push_back(
          fmt::format("{}: sasmodels' rule of smearing is up to {:.1f} uncertainties off the true integral; the "
                      "converged accuracy is not",
                      name_of(member.data, m), worst));
    }
  }
  return notes;
}

bool Problem::report(bool is_searching, int step, double part, double chi_squared) {
  const double reduced = chi_squared / static_cast<double>(degrees_of_freedom());
  was_stopped_ =
      was_stopped_ || (options_.progress && !options_.progress({is_searching, step, part, reduced, evaluations_}));
  return !was_stopped_;
}

}  // namespace kernsmith::scattering

#include "solvers/scattering/model_state.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/scattering/intensity.hpp"

namespace kernsmith::scattering {
namespace {

constexpr std::size_t max_remembered = 4;
// The values of one pass over a batch, which bounds its memory.
constexpr std::size_t max_values = 1 << 24;

std::string title_of(const Composition& composition) {
  std::vector<std::string> titles;
  for (const Term& term : composition.terms) {
    for (const Factor& factor : term.factors) {
      titles.push_back(factor.shape.model->title);
      if (factor.structure) titles.push_back(factor.structure->model->title);
    }
  }
  return join(titles, "; ");
}

void check_cutoff(double cutoff) {
  if (!(cutoff >= 0 && cutoff < 1)) fail<ArgumentError>("cutoff is {}; expected at least 0 and less than 1", cutoff);
}

}  // namespace

ModelState::ModelState(std::string expression, ModelOptions given)
    : name(std::move(expression)),
      options(std::move(given)),
      composition(name, options.sources),
      parameters(composition.slots.listed()),
      title(title_of(composition)) {}

Evaluator& ModelState::evaluator() {
  if (!evaluator_) evaluator_.emplace(composition, solvers::device_for(options.device));
  return *evaluator_;
}

Device ModelState::device() {
  const std::lock_guard lock(mutex_);
  return evaluator().device();
}

std::vector<double> ModelState::evaluate(Smearing& smearing, Batch& batch, const IntensityOptions& how) {
  check_cutoff(how.cutoff);
  if (how.dtype != DType::Float32 && how.dtype != DType::Float64)
    fail<ArgumentError>("dtype is {}; expected float32 or float64", name_of(how.dtype));
  for (std::size_t i = 0; i < batch.sets.size(); ++i) {
    if (batch.problems[i].empty()) batch.problems[i] = composition.slots.problem_of(batch.sets[i]);
  }
  if (smearing.size() == 0) return {};
  const std::lock_guard lock(mutex_);
  const std::size_t step = std::max<std::size_t>(max_values / smearing.grid_size(), 1);
  std::vector<double> result;
  for (std::size_t first = 0; first < batch.sets.size(); first += step) {
    const std::size_t last = std::min(first + step, batch.sets.size());
    Batch some{{batch.sets.begin() + first, batch.sets.begin() + last},
               {batch.problems.begin() + first, batch.problems.begin() + last}};
    const Curves curves{
        [&](const Grid& grid) { return unsmeared_intensity(composition, evaluator(), some, grid, how); }, some.problems,
        how.dtype == DType::Float64 ? 1e-7 : 1e-4};
    std::vector<double> rows = smearing.apply(curves);
    for (std::size_t i = 0; i < some.sets.size(); ++i) {
      const double background = some.sets[i][Composition::background_slot];
      for (double& value : std::span(rows).subspan(i * smearing.size(), smearing.size())) value += background;
    }
    std::ranges::move(some.problems, batch.problems.begin() + first);
    if (first == 0)
      result = std::move(rows);
    else
      result.insert(result.end(), rows.begin(), rows.end());
  }
  return result;
}

std::vector<double> ModelState::evaluate(const Points& points, Batch& batch, const IntensityOptions& how) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      remembered_, [&](const Remembered& each) { return each.accuracy == how.accuracy && each.points == points; });
  if (found != remembered_.end()) {
    std::rotate(remembered_.begin(), found, found + 1);
  } else {
    remembered_.insert(remembered_.begin(), Remembered{points, how.accuracy, make_smearing(points, how.accuracy)});
    if (remembered_.size() > max_remembered) remembered_.pop_back();
  }
  return evaluate(*remembered_.front().smearing, batch, how);
}

Averages ModelState::averages(const Set& set, double cutoff) {
  check_cutoff(cutoff);
  if (composition.terms.size() > 1 || composition.terms[0].factors.size() > 1)
    fail<ArgumentError>("averages are those of one shape, and '{}' has several", printable(name));
  const Part& shape = composition.terms[0].factors[0].shape;
  const std::size_t count = shape.model->radii.size();
  Batch batch{std::vector<Set>(count + 1, set), std::vector<std::string>(count + 1, composition.slots.problem_of(set))};
  std::vector<int> modes;
  for (std::size_t mode = 0; mode <= count; ++mode) modes.push_back(static_cast<int>(mode));
  const std::lock_guard lock(mutex_);
  const DType dtype = device().info().has_float64 ? DType::Float64 : DType::Float32;
  const Means means = evaluator().evaluate(shape, batch, modes, false, Grid({1e-6}), {cutoff, dtype});
  if (!batch.problems[0].empty()) throw ArgumentError(batch.problems[0]);
  Averages result{means.totals[0][ks_total_volume], means.totals[0][ks_total_wall], {}};
  for (std::size_t mode = 1; mode <= count; ++mode)
    result.effective_radii.push_back(means.totals[mode][ks_total_radius]);
  return result;
}

}  // namespace kernsmith::scattering

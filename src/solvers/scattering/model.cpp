#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/scattering/model_state.hpp"

namespace kernsmith::scattering {

Model::Model(std::string expression, ModelOptions options)
    : state_(std::make_shared<ModelState>(std::move(expression), std::move(options))) {}

const std::string& Model::name() const { return state_->name; }
const std::string& Model::title() const { return state_->title; }
const std::vector<ParameterInfo>& Model::parameters() const { return state_->parameters; }
const ModelOptions& Model::options() const { return state_->options; }
Device Model::device() const { return state_->device(); }

std::vector<std::string> Model::radius_modes() const {
  const std::vector<Term>& terms = state_->composition.terms;
  if (terms.size() > 1 || terms[0].factors.size() > 1) return {};
  return terms[0].factors[0].shape.model->radii;
}

Sources Model::sources() const {
  Sources all;
  for (const auto& [name, model] : state_->composition.models) all.emplace(name, model->text);
  return all;
}

std::vector<double> Model::intensity(const Points& points, const Values& parameters,
                                     const IntensityOptions& options) const {
  return intensities(points, {&parameters, 1}, options);
}

std::vector<double> Model::intensities(const Points& points, std::span<const Values> batch,
                                       const IntensityOptions& options) const {
  const auto refuse = [&](std::size_t set, std::string_view problem) {
    fail<ArgumentError>("{}{}: {}", printable(name()), batch.size() > 1 ? fmt::format(", set {}", set) : "", problem);
  };
  std::vector<Set> sets;
  for (const Values& values : batch) {
    try {
      sets.push_back(state_->composition.slots.resolve(values));
    } catch (const ArgumentError& error) {
      refuse(sets.size(), error.what());
    }
  }
  Batch all{std::move(sets)};
  std::vector<double> result = state_->evaluate(points, all, options);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!all.problems[i].empty()) refuse(i, all.problems[i]);
  }
  return result;
}

Distribution Model::distribution(std::string_view parameter, const Values& parameters) const {
  const Slots& slots = state_->composition.slots;
  const Set set = slots.resolve(parameters);
  if (const std::string problem = slots.problem_of(set); !problem.empty()) throw ArgumentError(problem);
  const std::size_t slot = slots.at(std::string(parameter));
  if (!slots.is_width(slot + width_slot)) fail<ArgumentError>("{} cannot have a distribution", parameter);
  return distribution_of(slots, set, slot);
}

Averages Model::averages(const Values& parameters, double cutoff) const {
  return state_->averages(state_->composition.slots.resolve(parameters), cutoff);
}

}  // namespace kernsmith::scattering

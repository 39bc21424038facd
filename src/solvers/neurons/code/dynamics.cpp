#include "solvers/neurons/code/dynamics.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "solvers/neurons/code/methods.hpp"

namespace kernsmith::neurons {
namespace {

Equations equations_of(Scope& scope, Term resting) {
  Equations all{.step = scope.step(), .dt = scope.dt(), .resting = resting};
  std::map<std::string, Term> noises;
  std::string plain_noise_user;
  for (const Declaration& own : scope.members().declarations) {
    if (own.kind != Declaration::Differential) continue;
    Words words = scope.words(false);
    words.name = [&](const std::string& word) -> std::optional<Typed> {
      if (word != "xi" && !word.starts_with("xi_")) return scope.name(word);
      if (word == "xi" && !plain_noise_user.empty() && plain_noise_user != own.name)
        fail<ArgumentError>("xi is in two equations; write xi_1 in both for one noise, or xi_1 and xi_2 for two");
      if (word == "xi") plain_noise_user = own.name;
      if (!noises.contains(word)) {
        all.noises.push_back(noises[word] = scope.leaves().graph.variable(word));
        all.normals.push_back(scope.leaves().random(true, Role::Cell));
      }
      return Typed{noises[word], combine({}, time_dimension, -0.5)};
    };
    const Dimension wanted = combine(own.dimension, time_dimension, -1);
    all.rates.push_back(typed_of(own.formula, words).as(wanted, fmt::format("the formula of d{}/dt", own.name)));
    all.states.push_back(scope.column(own.name)), all.names.push_back(own.name);
    all.is_clamped.push_back(own.unless_refractory && resting);
  }
  return all;
}

// Whether the cell is refractory in this step. A duration counts in whole steps.
Term still_resting(Scope& scope, const std::string& text) {
  const Typed given = scope.read(text, true);
  const Term since = scope.column(since_name), dt = scope.dt();
  if (given.is_truth) return apply(Op::And, scope.column(resting_name), given.term);
  const Term steps = apply(Op::Trunc, (given.as(time_dimension, "it") + 1e-3 * dt) / dt);
  return apply(Op::And, since, apply(Op::LessEqual, since, steps));
}

}  // namespace

Dynamics::Dynamics(Scope& scope, const GroupOptions& options) : method(trim(options.method)) {
  const Members& group = scope.members();
  const bool rests = group.find(resting_name) != nullptr;
  formula::Bindings held;
  for (const Declaration& own : group.declarations) {
    const Term meaning = own.kind == Declaration::Subexpression ? scope.meaning(own) : Term();
    if (own.is_held) held[scope.column(own.name)] = meaning;
  }
  for (const auto& [column, meaning] : held) {
    if (formula::depends_on({meaning}, {column}))
      fail<ArgumentError>("a subexpression is defined by itself, in a circle");
  }
  prepare = formula::resolve_definitions(held);

  const Term resting = rests ? scope.column(resting_name) : Term();
  const Equations equations = equations_of(scope, resting);
  Terms next = integrate(equations, method);
  if (rests) {
    formula::in_place("refractory", [&] { update[resting] = still_resting(scope, options.refractory); });
    next = formula::substitute(next, update);
  }
  for (std::size_t i = 0; i < next.size(); ++i) update[equations.states[i]] = next[i];
  if (group.find(spiked_name) == nullptr) return;

  Term spikes;
  formula::in_place("threshold", [&] { spikes = scope.read(options.threshold, true).as_truth("it"); });
  if (rests) {
    const Term since = scope.column(since_name);
    spikes = apply(Op::And, spikes, apply(Op::Not, resting));
    threshold[resting] = apply(Op::Or, resting, spikes);
    threshold[since] = select(spikes, spikes, since);
    prepare[since] = select(since, since + 1, since);
  }
  threshold[scope.column(spiked_name)] = spikes;
  formula::in_place("reset", [&] { reset = scope.execute(options.reset); });
}

}  // namespace kernsmith::neurons

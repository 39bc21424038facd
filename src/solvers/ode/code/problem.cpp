#include "solvers/ode/code/problem.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/ode/code/channels.hpp"
#include "solvers/ode/code/jumps.hpp"

namespace kernsmith::ode {
namespace {

using formula::Bindings;
using formula::substitute;

Bindings definitions_at_start(const System& system) {
  Bindings definitions;
  for (const Variable& variable : system.variables) {
    if (variable.rule || variable.start) definitions[variable.self] = variable.rule ? variable.rule : variable.start;
  }
  return definitions;
}

// What the inputs make of the variables that they set.
Bindings overrides_of(System& system, const std::vector<std::string>& names, Terms& inputs) {
  Bindings overrides;
  const Bindings rules = resolved_rules(system);
  const Terms changing = changing_variables(system);
  for (const std::string& name : names) {
    const Entry& entry = system.entry(name);
    if (!entry.variable) fail<ArgumentError>("{} is the rate of a reaction, and cannot be set", name);
    const Variable& variable = system.variables[*entry.variable];
    if (variable.rule && formula::depends_on({rules.at(variable.self)}, changing))
      fail<ArgumentError>("{} follows a formula at all times, and cannot be set", name);
    inputs.push_back(system.graph.variable(name));
    if (!overrides.emplace(variable.self, inputs.back() * entry.factor).second)
      fail<ArgumentError>("{} is set twice", variable.self.name());
  }
  return overrides;
}

void require_values(const Terms& terms, const Terms& given) {
  const std::set<Term> allowed(given.begin(), given.end());
  for (const Term part : formula::parts_of(terms)) {
    if (part.op() == Op::Variable && !allowed.contains(part))
      fail<ArgumentError>("{0} has no value in the model; set {0}", printable(part.name()));
  }
}

Happening happening_of(const Event& event, const System& system, const Bindings& meanings) {
  const Terms own = substitute({event.trigger, event.priority}, meanings);
  Happening happening{&event, own[0], own[1]};
  Bindings after;
  for (const Change& change : event.assignments) {
    happening.values.push_back(substitute(change.value, meanings));
    const Term held = happening.held.emplace_back(event.trigger.graph().variable("held"));
    after[system.variables[change.variable].self] = change.factor ? held * substitute(change.factor, meanings) : held;
  }
  const Bindings assigned = after;
  for (const Change& change : event.diluted) {
    const Term self = system.variables[change.variable].self, volume = substitute(change.value, meanings);
    const Term later = substitute(volume, assigned);
    if (later != volume) after[self] = substitute(self, assigned) * volume / later;
  }
  for (const auto& [target, result] : after) happening.targets.push_back(target), happening.results.push_back(result);
  return happening;
}

// Amounts in moles may all be far below any fixed tolerance.
void scale_floors(Problem& problem, const Bindings& starts) {
  formula::Graph& graph = problem.time.graph();
  Term largest = graph.constant(0);
  const Terms floors = substitute(problem.floors, starts);
  for (std::size_t i = 0; i < problem.states.size(); ++i)
    largest = apply(Op::Max, largest, apply(Op::Abs, problem.starts[i]) / floors[i]);
  Term scale = select(largest, apply(Op::Min, largest, graph.constant(1)), graph.constant(1));
  if (!scale.is_constant()) {
    problem.starts.push_back(scale);
    scale = problem.kept.emplace_back(graph.variable("scale"));
  }
  for (Term& floor : problem.floors) floor = floor * scale;
}

Terms all_terms_of(const Problem& problem) {
  Terms all;
  const auto add = [&](const Terms& more) { all.insert(all.end(), more.begin(), more.end()); };
  add(problem.rates), add(problem.floors), add(problem.readings), add(problem.arguments);
  for (const Channel& channel : problem.channels) all.push_back(channel.rate);
  for (const Happening& each : problem.happenings)
    add({each.trigger, each.priority}), add(each.values), add(each.targets), add(each.results);
  return all;
}

}  // namespace

Terms changing_variables(const System& system) {
  Terms changing{system.time};
  for (const Variable& variable : system.variables) {
    if (variable.rate) changing.push_back(variable.self);
  }
  for (const Event& event : system.events) {
    for (const Change& change : event.assignments) changing.push_back(system.variables[change.variable].self);
  }
  return changing;
}

Bindings resolved_rules(const System& system) {
  Bindings rules;
  for (const Variable& variable : system.variables) {
    if (variable.rule) rules[variable.self] = variable.rule;
  }
  return formula::resolve_definitions(rules);
}

Bindings default_values(System& system) {
  Bindings definitions = definitions_at_start(system);
  definitions[system.time] = system.graph.constant(0);
  return formula::resolve_definitions(definitions);
}

Terms Problem::time_and_states() const {
  Terms all = states;
  all.push_back(time);
  return all;
}

Problem::Problem(System& system, const Request& request) : time(system.time), noises(system.noises) {
  const Bindings overrides = overrides_of(system, request.inputs, inputs);
  Bindings at_start = overrides;
  at_start.merge(definitions_at_start(system));
  at_start = formula::resolve_definitions(at_start);

  const Terms changing = changing_variables(system);
  const std::set<Term> changes(changing.begin(), changing.end());
  Bindings meanings;
  for (const Variable& variable : system.variables) {
    const auto start = at_start.find(variable.self);
    if (variable.rule && !overrides.contains(variable.self)) {
      meanings[variable.self] = variable.rule;
    } else if (!changes.contains(variable.self) && start != at_start.end() && start->second.is_constant()) {
      meanings[variable.self] = start->second;
    }
  }
  meanings = formula::resolve_definitions(meanings);

  const Term one = system.graph.constant(1);
  for (const Variable& variable : system.variables) {
    if (!variable.rate && !system.source.empty()) arguments.push_back(variable.self);
    if (!variable.rate) continue;
    states.push_back(variable.self), rates.push_back(variable.rate);
    floors.push_back(variable.volume ? apply(Op::Min, apply(Op::Abs, variable.volume), one) : one);
  }
  if (states.size() > max_states)
    fail<ArgumentError>("the model has {} equations, and at most {} can be solved", states.size(), max_states);
  for (const std::string& name : request.selection) readings.push_back(system.entry(name).reading);
  for (Terms* terms : {&rates, &readings, &arguments, &floors}) *terms = substitute(*terms, meanings);
  for (const Event& event : system.events) happenings.push_back(happening_of(event, system, meanings));
  find_jumps(request, *this);
  if (request.method == Method::Gillespie || request.method == Method::EulerMaruyama)
    find_channels(system, meanings, request.method, *this);

  const Terms used = formula::parts_of(all_terms_of(*this));
  for (const Variable& variable : system.variables) {
    if (!variable.rate && std::ranges::binary_search(used, variable.self, std::less<>())) kept.push_back(variable.self);
  }
  starts = states;
  starts.insert(starts.end(), kept.begin(), kept.end());
  starts = substitute(starts, at_start);
  Terms given = inputs;
  given.push_back(time);
  require_values(starts, given);
  if (request.scales_atol) scale_floors(*this, at_start);
}

}  // namespace kernsmith::ode

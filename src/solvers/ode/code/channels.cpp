#include "solvers/ode/code/channels.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace kernsmith::ode {
namespace {

struct Directions {
  Term forward, backward;
};

// Such as V * (kf * A - kr * B) / (1 + A).
Directions directions_of(Term rate, const std::set<Term>& varying, int depth = 0) {
  const Op op = rate.op();
  const Directions whole{rate, rate.graph().constant(0)};
  if (!varying.contains(rate) || depth > 8) return whole;
  if (op == Op::Add || op == Op::Subtract) {
    // Within a side, as in k * (total - B), a difference is no second reaction.
    const bool is_sum = rate[0].op() == Op::Add || rate[0].op() == Op::Subtract;
    const Directions first = is_sum ? directions_of(rate[0], varying, depth + 1) : Directions{rate[0], whole.backward};
    return op == Op::Add ? Directions{first.forward + rate[1], first.backward}
                         : Directions{first.forward, first.backward + rate[1]};
  }
  if (op == Op::Negative) {
    const Directions inner = directions_of(rate[0], varying, depth + 1);
    return {inner.backward, inner.forward};
  }
  for (int i = 0; i < (op == Op::Multiply ? 2 : op == Op::Divide ? 1 : 0); ++i) {
    const Directions inner = directions_of(rate[i], varying, depth + 1);
    if (!inner.backward.is(0)) return {apply(op, inner.forward, rate[1 - i]), apply(op, inner.backward, rate[1 - i])};
  }
  return whole;
}

void check_for_gillespie(const System& system, const Problem& problem) {
  for (const Variable& variable : system.variables) {
    if (variable.rate && !variable.is_reacting)
      fail<UnsupportedError>("gillespie needs reactions, but {} has a rate of its own", variable.self.name());
  }
  formula::Bindings frozen;
  for (const Term clock : problem.clocks) frozen[clock] = problem.time.graph().variable("clock");
  Terms rates;
  for (const Channel& channel : problem.channels) rates.push_back(channel.rate);
  if (formula::depends_on(formula::substitute(rates, frozen), {problem.time}))
    fail<UnsupportedError>("gillespie takes rates that jump at given times, but not those that drift with the time");
  if (formula::depends_on(formula::substitute(problem.roots, frozen), {problem.time}))
    fail<UnsupportedError>("gillespie takes no trigger that compares the time with a species");
}

}  // namespace

void find_channels(const System& system, const formula::Bindings& meanings, Method method, Problem& problem) {
  if (!system.source.empty()) fail<UnsupportedError>("a right-hand side in CUDA has no reactions and no noise");
  Terms rates;
  for (const Reaction& reaction : system.reactions) rates.push_back(reaction.rate);
  rates = formula::substitute(rates, meanings);
  const std::set<Term> varying = formula::dependents(rates, problem.states);
  for (std::size_t i = 0; i < rates.size(); ++i) {
    const Reaction& reaction = system.reactions[i];
    const auto [forward, backward] = directions_of(rates[i], reaction.is_reversible ? varying : std::set<Term>());
    for (const auto& [rate, sign] : {std::pair{forward, 1.0}, {backward, -1.0}}) {
      if (rate.is(0) || reaction.changes.empty()) continue;
      Channel& channel = problem.channels.emplace_back(Channel{rate});
      for (const Change& change : reaction.changes) {
        channel.changes.emplace_back(system.variables[change.variable].self,
                                     sign * formula::substitute(change.value, meanings));
      }
    }
  }
  for (const Term noise : problem.noises) {
    if (formula::depends_on(formula::derivatives(problem.rates, noise), problem.noises) ||
        std::ranges::any_of(formula::dependents(problem.rates, {noise}), [](Term x) { return is_stepwise(x.op()); }))
      fail<ArgumentError>("the rates must be linear in the noise {}", noise.name());
  }
  if (method == Method::Gillespie) check_for_gillespie(system, problem);
}

}  // namespace kernsmith::ode

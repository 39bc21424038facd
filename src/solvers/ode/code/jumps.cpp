#include "solvers/ode/code/jumps.hpp"

#include <algorithm>
#include <numbers>

namespace kernsmith::ode {
namespace {

bool is_rounding(Term part) { return part.op() >= Op::Floor && part.op() <= Op::Trunc; }

// No float need lie exactly on a multiple of the period.
Term with_slack(Term trigger, const Problem& problem, double epsilon) {
  formula::Bindings loose;
  for (const Term part : formula::dependents({trigger}, {problem.time})) {
    if (part.op() != Op::Equal || formula::depends_on({part}, problem.states)) continue;
    if (std::ranges::none_of(formula::dependents({part}, {problem.time}), is_rounding)) continue;
    const Term gap = part[0] - part[1], slack = 4 * epsilon * apply(Op::Abs, problem.time);
    loose[part] = apply(Op::And, apply(Op::LessEqual, -slack, gap), apply(Op::LessEqual, gap, slack));
  }
  return formula::substitute(trigger, loose);
}

// An equality holds for one moment, which lies between the jumps of two inequalities. A kink is a jump of the slope.
std::set<Term> jumps_in(const Terms& terms, bool with_kinks) {
  std::set<Term> jumps;
  for (const Term part : formula::parts_of(terms)) {
    const Op op = part.op();
    if (op == Op::Equal) jumps.insert({apply(Op::Less, part[0], part[1]), apply(Op::LessEqual, part[0], part[1])});
    if (formula::is_stepwise(op) && op < Op::Equal) jumps.insert(part);
    if (with_kinks && (op == Op::Min || op == Op::Max)) jumps.insert(apply(Op::Less, part[0], part[1]));
    if (with_kinks && op == Op::Abs) jumps.insert(apply(Op::Less, part[0], part.graph().constant(0)));
  }
  return jumps;
}

}  // namespace

void find_jumps(const Request& request, Problem& problem) {
  Terms terms;
  for (Happening& happening : problem.happenings) {
    happening.trigger = with_slack(happening.trigger, problem, request.dtype == DType::Float32 ? 0x1p-23 : 0x1p-52);
    terms.push_back(happening.trigger);
  }
  std::set<Term> roots = jumps_in(terms, false);
  for (const Term jump : request.method < Method::Gillespie ? jumps_in(problem.rates, false) : std::set<Term>()) {
    if (!is_rounding(jump)) roots.insert(jump);
  }
  terms.insert(terms.end(), problem.rates.begin(), problem.rates.end());
  const std::set<Term> found = jumps_in(terms, true);
  Terms jumps(found.begin(), found.end());
  // A wave that is compared with something only rises, or only falls, between these.
  for (const Term part : formula::dependents(jumps, {problem.time})) {
    if (part.op() >= Op::Sin && part.op() <= Op::Tan)
      jumps.push_back(apply(Op::Floor, part[0] * (2 / std::numbers::pi)));
  }
  const std::set<Term> timed = formula::dependents(jumps, {problem.time});
  const std::set<Term> moved = formula::dependents(jumps, problem.states);
  for (const Term jump : jumps) {
    if (timed.contains(jump) && !moved.contains(jump)) problem.clocks.push_back(jump);
    if (moved.contains(jump) && roots.contains(jump)) problem.roots.push_back(jump);
  }
}

std::vector<bool> abrupt_states(const Problem& problem) {
  std::vector<bool> all(problem.states.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::set<Term> own = formula::dependents({problem.rates[i]}, {problem.states[i]});
    all[i] = std::ranges::any_of(own, [&](Term part) {
      return part.op() == Op::Divide ? own.contains(part[1]) : part.op() == Op::Pow || part.op() == Op::Tanh;
    });
  }
  return all;
}

}  // namespace kernsmith::ode

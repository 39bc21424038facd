#include "solvers/ode/code/jacobian.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"

namespace kernsmith::ode {
namespace {

// The slope of a root at 0 is infinite, though the rate is not. Any finite slope will do for one short step.
Term finite_or_zero(Term slope, const Terms& varying) {
  const auto is_harmless = [](Term part) { return part.op() <= Op::Multiply || part.op() == Op::Negative; };
  if (std::ranges::all_of(formula::dependents({slope}, varying), is_harmless)) return slope;
  formula::Graph& graph = slope.graph();
  return select(apply(Op::Less, apply(Op::Abs, slope), graph.constant(INFINITY)), slope, graph.constant(0));
}

}  // namespace

std::vector<formula::Store> jacobian_stores(const Problem& problem, const Sparsity& sparsity) {
  const std::size_t count = problem.states.size();
  const Terms varying = problem.time_and_states();
  const Term zero = problem.time.graph().constant(0);
  std::vector<std::vector<int>> rows_of(count);
  for (int i = 0; std::cmp_less(i, count); ++i) {
    for (int at = sparsity.row_starts[i]; at < sparsity.row_starts[i + 1]; ++at)
      rows_of[sparsity.columns[at]].push_back(i);
  }
  Terms entries(sparsity.columns.size());
  for (int j = 0; std::cmp_less(j, count); ++j) {
    Terms rates;
    for (const int i : rows_of[j]) rates.push_back(problem.rates[i]);
    const Terms slopes = formula::derivatives(rates, problem.states[j]);
    for (std::size_t k = 0; k < slopes.size(); ++k)
      entries[sparsity.place(rows_of[j][k], j)] = finite_or_zero(slopes[k], varying);
  }

  std::vector<formula::Store> stores;
  const Terms drifts = formula::derivatives(problem.rates, problem.time);
  Term stiffness = zero;
  for (std::size_t i = 0; i < count; ++i) {
    Term sum = zero;
    for (int at = sparsity.row_starts[i]; at < sparsity.row_starts[i + 1]; ++at) {
      if (!entries[at].is(0)) stores.push_back({fmt::format("KS_AT(lu, {})", at), -entries[at]});
      sum = sum + apply(Op::Abs, entries[at]);
    }
    stores.push_back({fmt::format("KS_AT(drift, {})", i), finite_or_zero(drifts[i], varying)});
    stiffness = select(apply(Op::Less, stiffness, sum), sum, stiffness);
    // Row by row, or all entries would be alive at the end.
    stores.push_back({"*stiffness", stiffness});
  }
  return stores;
}

std::string unrolled_elimination(const Sparsity& sparsity) {
  const std::vector<int>&starts = sparsity.row_starts, &diagonals = sparsity.diagonals, &columns = sparsity.columns;
  const int count = static_cast<int>(diagonals.size());
  std::string factor, forward, backward;
  for (int i = 0; i < count; ++i) {
    for (int at = starts[i]; at < diagonals[i]; ++at) {
      const int k = columns[at];
      factor += fmt::format("  lu[{}] *= lu[{}];\n", at, diagonals[k]);
      for (int above = diagonals[k] + 1; above < starts[k + 1]; ++above)
        factor += fmt::format("  lu[{}] -= lu[{}] * lu[{}];\n", sparsity.place(i, columns[above]), at, above);
      forward += fmt::format("  x[{}] -= lu[{}] * x[{}];\n", i, at, k);
    }
    factor += fmt::format("  lu[{0}] = 1 / (lu[{0}] + shift);\n", diagonals[i]);
    const int row = count - 1 - i;
    for (int at = starts[row + 1] - 1; at > diagonals[row]; --at)
      backward += fmt::format("  x[{}] -= lu[{}] * x[{}];\n", row, at, columns[at]);
    backward += fmt::format("  x[{}] *= lu[{}];\n", row, diagonals[row]);
  }
  return fmt::format(
      "KS_FUNCTION void ks_factor(real* lu, real shift, real* row, KS_GLOBAL const int* table) {{\n{}}}\n"
      "KS_FUNCTION void ks_solve(const real* lu, real* x, KS_GLOBAL const int* table) {{\n{}{}}}\n",
      factor, forward, backward);
}

}  // namespace kernsmith::ode

#include "solvers/ode/code/sparsity.hpp"

#include <algorithm>
#include <bitset>

namespace kernsmith::ode {
namespace {

using Row = std::bitset<max_states>;

std::vector<Row> jacobian_pattern(const Problem& problem) {
  std::map<Term, Row> reach;
  for (std::size_t i = 0; i < problem.states.size(); ++i) reach[problem.states[i]].set(i);
  for (const Term part : formula::parts_of(problem.rates)) {
    for (int i = 0; i < part.arity(); ++i) reach[part] |= reach[part[i]];
  }
  std::vector<Row> rows;
  rows.reserve(problem.rates.size());
  for (const Term rate : problem.rates) rows.push_back(Row(reach[rate]).set(rows.size()));
  return rows;
}

// Markowitz's rule on the diagonal. It leaves the fill in `rows`.
std::vector<int> eliminate(std::vector<Row>& rows, bool keeps_order, double& products) {
  const int count = static_cast<int>(rows.size());
  std::vector<Row> columns(count);
  Row left;
  for (int i = 0; i < count; ++i) {
    left.set(i);
    for (int j = 0; j < count; ++j) columns[j][i] = rows[i][j];
  }
  std::vector<int> order;
  while (left.any()) {
    int best = -1;
    std::size_t least = SIZE_MAX;
    for (int i = 0; i < count && !(keeps_order && best >= 0); ++i) {
      const std::size_t cost = left[i] ? ((rows[i] & left).count() - 1) * ((columns[i] & left).count() - 1) : SIZE_MAX;
      if (cost < least) least = cost, best = i;
    }
    left.reset(best);
    order.push_back(best);
    products += static_cast<double>(least);
    for (int i = 0; i < count; ++i) {
      if (left[i] && columns[best][i]) rows[i] |= rows[best] & left;
      if (left[i] && rows[best][i]) columns[i] |= columns[best] & left;
    }
  }
  return order;
}

}  // namespace

int Sparsity::place(int row, int column) const {
  return static_cast<int>(
      std::lower_bound(columns.begin() + row_starts[row], columns.begin() + row_starts[row + 1], column) -
      columns.begin());
}

std::vector<int> Sparsity::table() const {
  std::vector<int> all = row_starts;
  all.insert(all.end(), diagonals.begin(), diagonals.end());
  all.insert(all.end(), columns.begin(), columns.end());
  return all;
}

Sparsity order_states(Problem& problem, bool is_dense) {
  const std::size_t count = problem.states.size();
  std::vector<Row> rows = is_dense ? std::vector(count, ~Row()) : jacobian_pattern(problem);
  Sparsity sparsity;
  for (const Row& row : rows) sparsity.nonzeros += row.count();
  const std::vector<int> order = eliminate(rows, is_dense, sparsity.products);
  for (Terms* terms : {&problem.states, &problem.starts, &problem.rates, &problem.floors}) {
    const Terms before = *terms;
    for (std::size_t i = 0; i < count; ++i) (*terms)[i] = before[order[i]];
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < count; ++j) {
      if (i == j) sparsity.diagonals.push_back(static_cast<int>(sparsity.columns.size()));
      if (rows[order[i]][order[j]]) sparsity.columns.push_back(static_cast<int>(j));
    }
    sparsity.row_starts.push_back(static_cast<int>(sparsity.columns.size()));
  }
  return sparsity;
}

}  // namespace kernsmith::ode

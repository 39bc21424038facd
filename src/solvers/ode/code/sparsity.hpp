#pragma once

#include "solvers/ode/code/problem.hpp"

namespace kernsmith::ode {

/// Where the Jacobian and its LU factors have entries, row after row with rising columns. The diagonal is always there.
struct Sparsity {
  std::vector<int> row_starts{0};
  std::vector<int> diagonals;
  std::vector<int> columns;
  /// Products in one factorization.
  double products = 0;
  std::size_t nonzeros = 0;  ///< Of the Jacobian alone.

  int place(int row, int column) const;
  /// The three lists in their order, for a kernel.
  std::vector<int> table() const;
};

/// Puts the states in an order in which elimination fills few entries. Nothing is pivoted later: a poor pivot fails
/// the step, and a shorter step has a stronger diagonal.
Sparsity order_states(Problem& problem, bool is_dense);

}  // namespace kernsmith::ode

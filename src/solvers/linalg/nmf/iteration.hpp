#pragma once

#include "solvers/linalg/nmf/start.hpp"

namespace kernsmith::linalg::detail {

/// In the order of kernels/nmf_updates.cu.
enum class Rule { Hals, Multiply, MultiplySigned, Solve };

/// Runs the steps over `factors`, and fills in the result's residuals. `total` is the sum of X's squares.
/// With MultiplySigned, W is solved for.
NmfResult iterate(const Array& x, const FactorPair& factors, Rule rule, double total, const NmfOptions& options);

}  // namespace kernsmith::linalg::detail

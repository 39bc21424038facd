#pragma once

#include "formula/emit.hpp"
#include "solvers/ode/code/sparsity.hpp"

namespace kernsmith::ode {

/// The body of ks_minus_jacobian: the entries of `lu` that are not 0, `drift` and `*stiffness`.
std::vector<formula::Store> jacobian_stores(const Problem& problem, const Sparsity& sparsity);

/// ks_factor and ks_solve without loops, as kernels/linear.h has them for large models.
std::string unrolled_elimination(const Sparsity& sparsity);

}  // namespace kernsmith::ode

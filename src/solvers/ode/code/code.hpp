#pragma once

#include "solvers/ode/code/problem.hpp"

namespace kernsmith::ode {

/// The source of a model's kernels, for any device, with what their launches must know.
struct Code {
  Method method;
  std::string model;       ///< Sizes and formulas.
  std::string jacobian;    ///< What the stiff method needs besides.
  std::vector<int> table;  ///< For its factorization.
  std::int64_t saved = 0;  ///< Reals of a run, between launches,
  std::int64_t work = 0;   ///< and during one.
  bool is_timed = false;   ///< Whether a rate or a trigger may mention the time.

  /// Of the kernel ks_ode. `is_stiff` chooses between the two of Method::Auto.
  std::string source(bool is_stiff, int block, int stride) const;
};

/// `name` is that of the model, for the compiler's messages. Throws ArgumentError or UnsupportedError.
Code generate(System& system, const Request& request, const std::string& name);

}  // namespace kernsmith::ode

#pragma once

#include "solvers/ode/code/problem.hpp"

namespace kernsmith::ode {

/// Fills in `channels`. A reversible reaction whose rate is a difference becomes two.
/// Throws UnsupportedError for what the method cannot simulate exactly.
void find_channels(const System& system, const formula::Bindings& meanings, Method method, Problem& problem);

}  // namespace kernsmith::ode

#pragma once

#include "solvers/ode/code/problem.hpp"

namespace kernsmith::ode {

/// Fills in `clocks` and `roots`, and lets triggers such as t % 0.1 == 0 allow for rounding.
void find_jumps(const Request& request, Problem& problem);

/// For each state, whether its rate may change abruptly as it reaches 0, like that of a saturated enzyme.
std::vector<bool> abrupt_states(const Problem& problem);

}  // namespace kernsmith::ode

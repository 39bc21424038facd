#pragma once

#include "solvers/neurons/model/scope.hpp"

namespace kernsmith::neurons {

/// What a step does to the columns of a cell, in this order. Monitors record after `prepare`, and synapses act before
/// `reset`.
struct Dynamics {
  std::string method;
  formula::Bindings prepare, update, threshold;
  formula::Bindings reset;  ///< For a cell that spiked.

  /// Checks all formulas of the group.
  Dynamics(Scope& scope, const GroupOptions& options);
};

}  // namespace kernsmith::neurons

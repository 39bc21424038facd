#pragma once

#include "solvers/neurons/model/scope.hpp"

namespace kernsmith::neurons {

/// The kernel ks_group of one group, with the synapses that end in it and the monitors of its states.
struct GroupCode {
  Leaves leaves;
  /// What is the same for all cells and steps. The host works it out, in float64.
  Terms uniforms;
  /// The columns that it writes, and those of sources that it reads.
  std::vector<Leaf> written, borrowed;
  std::size_t operations = 0;
  int lanes = 1;  ///< The cells of one thread.
  std::string source;

  GroupCode(GroupState& group, const std::vector<SynapsesState*>& incoming, const std::vector<StateRecord*>& monitors,
            DType dtype, bool is_gpu);
};

}  // namespace kernsmith::neurons

#pragma once

#include <kernsmith/solvers/neurons/network.hpp>

namespace kernsmith::neurons {

/// What a model file describes, connected and with its initial values.
struct ModelFile {
  double dt = 1e-4;
  std::vector<Group> groups = {};
  std::vector<Synapses> synapses = {};
  std::vector<SpikeMonitor> spikes = {};  ///< Of each group that has a threshold.
  std::vector<StateMonitor> states = {};

  std::vector<Part> parts() const;
};

/// `constants` replace those of the file. Throws FileError, also for a mistake in it.
ModelFile load(const std::string& path, const Constants& constants = {});

}  // namespace kernsmith::neurons

#pragma once

#include "solvers/spiking/run/runner.hpp"

namespace kernsmith::spiking {

using detail::Engine;

/// What a Simulation is a handle to.
class detail::Engine {
 public:
  Engine(Model network, const Device& device, const SimulationOptions& options);

  /// Throws ArgumentError inside a run.
  void require_rest(std::string_view action) const;
  /// Makes the homes hold all variables as of the last step.
  void reveal();
  /// Counts on from `steps` without samples, once the variables are written.
  void restart(std::int64_t steps, std::uint64_t seed);

  std::recursive_mutex mutex;
  const Model model;
  const Machine machine;
  HostSide host;
  Samples samples;
  Runner runner;

 private:
  std::int64_t revealed_step_ = 0;
};

}  // namespace kernsmith::spiking

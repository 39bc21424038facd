#pragma once

#include <kernsmith/solvers/spiking/simulation.hpp>

#include "solvers/spiking/run/machine.hpp"
#include "solvers/spiking/run/twister.hpp"

namespace kernsmith::spiking {

/// The operators that the host carries out. Steps are given by their number. A result that is not finite throws
/// NonFiniteError.
class HostSide {
 public:
  HostSide(const Model& model, const Machine& machine);

  void reset();

  /// A signal's elements, if it is a constant or the clock.
  bool append_known(const Signal& signal, std::int64_t step, std::vector<double>& values) const;

  /// Works out one step's row of feeds.
  void feed(std::int64_t step, Numbers row);

  /// Fetches the inputs of a batch's host steps, and says whether they are finite.
  bool fetch(const Batch& batch);
  /// Calls them, and sends their outputs.
  void call(const Batch& batch, std::int64_t step);

  std::vector<HostCost> costs() const;

  /// Of each Noise with a seed, by its position among the operators.
  std::map<std::size_t, Twister> twisters;

 private:
  void call(std::size_t operation, std::int64_t step, Numbers outbox, Numbers results);
  void store(std::string_view what, const std::string& name, std::int64_t step, Numbers results) const;
  Range joined(const Batch& batch, Range HostCall::* box) const;

  const Model& model_;
  const Machine& machine_;
  std::map<std::size_t, HostCost> costs_;
  std::optional<PinnedBuffer> outboxes_, inboxes_;
  std::vector<double> inputs_, outputs_;
};

}  // namespace kernsmith::spiking

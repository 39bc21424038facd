#pragma once

#include "formula/emit.hpp"
#include "solvers/neurons/code/source.hpp"
#include "solvers/neurons/run/wiring.hpp"

namespace kernsmith::neurons {

/// A group on a device, with its monitors. It runs in stretches of steps, between which the host has the word.
class Population {
 public:
  Population(std::shared_ptr<GroupState> state, Device device, DType dtype)
      : group(std::move(state)), device_(device), dtype_(dtype) {}

  std::shared_ptr<GroupState> group;
  std::vector<Wiring*> incoming, outgoing;
  std::vector<std::shared_ptr<SpikeRecord>> spike_monitors;
  std::vector<std::shared_ptr<StateRecord>> state_monitors;

  /// Once all of the above are there.
  void compile();
  const GroupCode& code() const { return *code_; }
  /// As many steps as fit its buffers, and take a fraction of a second.
  std::int64_t longest_stretch() const;

  void begin(std::int64_t base, std::int64_t steps);
  /// See kernel_form in code/source.cpp.
  void advance(std::int64_t first, std::int64_t count, bool is_unfinished, bool finishes);
  /// The spikes of these steps, which lie in one row.
  void send(std::int64_t first, std::int64_t count) const;
  void end();

 private:
  void collect_spikes(SpikeRecord& monitor);

  Device device_;
  DType dtype_;
  bool is_gpu_ = false;
  std::uint64_t seed_ = next_key();
  std::unique_ptr<GroupCode> code_;
  std::optional<Kernel> kernel_;
  std::optional<formula::Evaluator> formulas_;  ///< Of the uniforms.
  std::vector<double> known_constants_;
  std::optional<Array> uniforms_, spikes_, is_broken_;
  std::vector<Array> slots_, samples_;
  std::vector<Argument> arguments_;
  std::int64_t base_ = 0, steps_ = 0, expected_spikes_ = 1024;
  bool has_warned_ = false;
};

}  // namespace kernsmith::neurons

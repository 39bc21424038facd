#pragma once

#include <kernsmith/plan.hpp>

#include "solvers/spiking/lower/step.hpp"

namespace kernsmith::spiking {

/// A model's step, loaded on a device.
///
/// Steps run in chunks. The feeds and the samples of a chunk lie in rings at the end of the arena, and its schedule
/// says where, so the device's memory does not grow with a run.
class Machine {
 public:
  /// The plan calls `host` for each batch that is the host's.
  Machine(const Model& model, const Device& device, const Target& target,
          const std::function<void(const Batch&)>& host);

  const Step& step() const { return step_; }
  const Plan& plan() const { return plan_; }
  const Device& device() const { return device_; }
  DType dtype() const { return target_.dtype; }
  std::size_t number_size() const { return size_of(target_.dtype); }

  /// The most steps in a chunk.
  int capacity() const { return capacity_; }
  Address feed_ring() const { return feed_ring_; }
  /// Those of all groups of probes, one after the other.
  Range sample_rings() const { return {sample_rings_.front(), sample_rings_.back()}; }
  Address sample_ring(std::size_t group) const { return sample_rings_[group]; }

  View arena(Range range) const { return arena_->slice(0, range.first, range.end); }
  const View& schedule() const { return *schedule_; }
  View fault() const { return faults_->slice(0, 0, ks_fault_size); }

  /// These wait.
  std::vector<double> download(Range range) const;
  void upload(Address first, std::span<const double> values) const;

  void witness() const;

 private:
  void place_rings(Address first);
  void launch(const Batch& batch, const View& fault) const;

  Device device_;
  Target target_;
  Plan plan_;
  Step step_;
  int capacity_ = 1;
  Address feed_ring_ = 0;
  std::vector<Address> sample_rings_;
  std::optional<View> arena_, records_, sources_, weights_, schedule_, faults_;
};

}  // namespace kernsmith::spiking

#pragma once

#include <kernsmith/kernel.hpp>

#include "solvers/neurons/model/members.hpp"

namespace kernsmith::neurons {

/// One of the kernels in kernels/spikes.cu.
Kernel spike_kernel(std::string_view name, const Device& device);

/// A set of synapses on a device, with the spikes that are under way.
class Wiring {
 public:
  Wiring(std::shared_ptr<SynapsesState> synapses, Device device, DType dtype);

  SynapsesState& synapses() const { return *synapses_; }

  /// Follows new synapses and delays, and loses no spike. It is called between whole steps.
  void refresh();
  /// In steps; the greatest int if there are no synapses.
  std::int64_t least_delay() const { return least_delay_; }

  /// What the target's kernel takes, until the next `refresh`.
  void add_arguments(std::vector<Argument>& arguments);
  /// `row` has a word for each cell of the source's whole group.
  void send(const Array& row, std::uint32_t mask, std::int64_t base) const;

 private:
  struct Arrival {
    std::int64_t step;
    std::int32_t synapse;
  };
  struct Tables {
    Array ring, words, starts, order, sources, outgoing, places, delays;
  };

  std::vector<Arrival> under_way() const;
  std::vector<std::uint32_t> sort_by_target();
  Array ring_with(const std::vector<Arrival>& arrivals, const std::vector<std::uint32_t>& places);

  std::shared_ptr<SynapsesState> synapses_;
  Device device_;
  DType dtype_;
  Kernel send_;
  std::optional<Tables> tables_;
  std::uint64_t version_ = 0;
  /// For each target, where its words start in a row of the ring, and its synapses in `order_`.
  std::vector<std::int32_t> words_, starts_, order_;
  std::int64_t least_delay_ = INT32_MAX, depth_ = 1, layers_ = 1;
  std::int64_t layers_end_ = 0;  ///< The step from which only the first layer is in use.
};

}  // namespace kernsmith::neurons

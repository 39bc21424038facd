#pragma once

#include <kernsmith/kernel.hpp>
#include <kernsmith/solvers/snp.hpp>

namespace kernsmith::snp::detail {

/// The structs of kernels/step.h.
struct NeuronRecord {
  std::int32_t first_rule, rule_count;
  std::int32_t train_end;  ///< -1 unless it is an input.
  std::int32_t output;     ///< Its place among the outputs, or -1.
};
struct RuleRecord {
  std::int32_t first_term, term_count, consumed, produced, delay, first_synapse, synapse_count;
  /// The neuron's first rule that sends the same, so that what a closed neuron holds back has one name.
  std::int32_t sends_like;
};
struct Pair {
  std::int32_t first, second;
};

/// A system as the kernels read it. The rules of a neuron share its synapses, so nothing grows as rules times neurons.
struct Tables {
  std::vector<std::string> names;
  std::vector<NeuronKind> kinds;
  std::vector<std::int32_t> start;
  std::vector<NeuronRecord> neurons;
  std::vector<RuleRecord> rules;
  std::vector<Pair> terms;     ///< The guards' progressions.
  std::vector<Pair> synapses;  ///< Target and weight.
  std::vector<std::int32_t> trains;
  std::int32_t outputs = 0;
  bool has_delays = false;

  std::int64_t size() const { return std::ssize(neurons); }
  /// The numbers of a configuration: each neuron's spikes, and with delays what each waits for.
  std::int64_t width() const { return size() * (has_delays ? 2 : 1); }
};

/// The same on a device.
class DeviceTables {
 public:
  /// Throws ArgumentError for a limit that cannot be, or that the start exceeds.
  DeviceTables(const Tables& tables, std::int64_t max_spikes, const Device& device);

  /// From `file` under kernels/, for teams of `team` threads.
  Kernel kernel(const char* name, const char* file, int team = 1) const;

  /// Launches a kernel whose parameters start with KS_SYSTEM_PARAMETERS.
  template <class... Args>
  void launch(const Kernel& kernel, const Geometry& geometry, const Args&... args) const {
    kernel(geometry, neurons_, rules_, terms_, synapses_, trains_, size_, max_spikes_, args...);
  }

  const Array& start() const { return start_; }

 private:
  Array neurons_, rules_, terms_, synapses_, trains_, start_;
  std::int64_t size_, max_spikes_;
  bool has_delays_;
};

/// Throws ArgumentError unless `value` is from `least` to `most`.
void check_range(std::string_view name, std::int64_t value, std::int64_t least, std::int64_t most);

}  // namespace kernsmith::snp::detail

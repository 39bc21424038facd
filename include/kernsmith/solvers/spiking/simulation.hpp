#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/plan.hpp>
#include <kernsmith/solvers/spiking/model.hpp>

namespace kernsmith::spiking {

namespace detail {
class Engine;
}

struct SimulationOptions {
  /// Float32 or Float64.
  DType dtype = DType::Float32;
  /// Of the numbers that the device draws.
  std::uint64_t seed = 0;
  /// False carries out each operator as it is written, with nothing folded or fused.
  bool optimize = true;
  /// By default the best that has the precision.
  std::optional<Device> device = {};
};

/// What one HostStep has cost since the last reset.
struct HostCost {
  std::string name;
  std::int64_t calls = 0;
  double seconds = 0;  ///< In its function, without the wait for the device.
};

/// A handle to a model at work on a device. Safe from several threads, which take turns; only `steps` and the samples
/// can be read while another thread runs it. A HostStep may call all but `run`, `reset`, `checkpoint` and
/// `restore`.
class Simulation {
 public:
  /// Throws ArgumentError if the operators have no order, as in a loop without a filter that lags.
  explicit Simulation(const Model& model, const SimulationOptions& options = {});

  /// Returns when the steps are done. If `progress` or a HostStep throws, the samples of all whole steps are kept.
  /// A value that is not finite throws NonFiniteError; the samples then end before its step, and nothing runs until
  /// `reset` or `restore`.
  void run(std::int64_t steps, const RunOptions& options = {}) const;
  /// Since the last reset.
  std::int64_t steps() const;

  /// Goes back to the model's values and to step 0, and forgets the samples.
  void reset(std::optional<std::uint64_t> seed = {}) const;

  /// A signal's elements after the last step, row after row.
  std::vector<double> read(const Signal& signal) const;
  /// Throws ArgumentError for a constant, the clock, a wrong count, or a value that is not finite.
  void write(const Signal& signal, std::span<const double> values) const;

  /// The samples of a probe, on `cpu`, with a first axis for time.
  Array samples(std::size_t probe) const;
  /// The same, and it forgets them.
  Array take_samples(std::size_t probe) const;

  /// The variables, the count of steps and the random streams, but no samples. It can be restored on any device and in
  /// every later release. The model's constants and parameters may differ, but other signals are a FileError.
  std::string checkpoint() const;
  void restore(std::string_view checkpoint) const;

  std::vector<HostCost> host_costs() const;
  /// What a step launches, in order, by the labels that a Profiler shows.
  std::vector<std::string> batches() const;

  const Model& model() const;
  Device device() const;
  DType dtype() const;

 private:
  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace kernsmith::spiking

#pragma once

#include <functional>
#include <kernsmith/device.hpp>
#include <kernsmith/dtype.hpp>
#include <kernsmith/plan.hpp>
#include <kernsmith/solvers/neurons/monitors.hpp>
#include <kernsmith/solvers/neurons/synapses.hpp>
#include <variant>

namespace kernsmith::neurons {

namespace detail {
struct NetworkState;
}

using Part = std::variant<Group, Synapses, SpikeMonitor, StateMonitor>;

struct NetworkOptions {
  double dt = 1e-4;
  DType dtype = DType::Float64;
  /// By default the best that has the precision.
  std::optional<Device> device = {};
};

/// Groups, with their synapses and monitors, on one clock. The groups that the other parts name are included.
/// In each step it records, integrates, finds spikes, delivers those that arrive, and resets.
class Network {
 public:
  /// A part belongs to the latest network that took it; an earlier one then refuses to run.
  explicit Network(const std::vector<Part>& parts, const NetworkOptions& options = {});

  /// They join at the present time.
  void add(const std::vector<Part>& parts) const;

  /// Goes on for so many seconds, up to 2^31 steps in all. `progress` counts steps. It may
  /// read and set variables, and if it throws, the network stands after a whole step.
  /// Warns if a variable has become infinite or NaN.
  void run(double duration, const RunOptions& options = {}) const;

  double time() const;
  double dt() const;
  Device device() const;

  /// An SVG file with a raster for each spike monitor, and the first six cells of each recorded variable.
  std::string plot(const std::string& title = {}) const;

 private:
  std::shared_ptr<detail::NetworkState> state_;
};

}  // namespace kernsmith::neurons

#pragma once

#include <functional>
#include <kernsmith/array.hpp>
#include <kernsmith/internals.hpp>
#include <kernsmith/progress.hpp>

namespace kernsmith {

namespace detail {
struct PlanState;
class ProbeState;
}  // namespace detail

struct PlanOptions {
  /// What profiles and drawings call it.
  std::string name = "plan";
  /// The most steps in one replay, from 1 to 256. By default as many as make about 1,024 commands.
  std::optional<int> unroll = {};
};

struct RunOptions {
  /// In steps of this run. It is called about every 10 ms, between steps.
  Progress progress = {};
};

struct ProbeOptions {
  /// A sample is taken whenever the plan's count of steps reaches a multiple of this.
  std::int64_t every = 1;
  /// The most that the probe holds on the device, unless two samples are more.
  std::size_t device_bytes = 8 << 20;
};

/// A handle to the samples that a plan takes of an array. They gather on the host, as long as there is a handle. Safe
/// from several threads, also while the plan runs.
class Probe {
 public:
  /// Waits for the samples so far, and returns a copy of them with a first axis for time.
  Array samples(const Device& device = Device("cpu")) const { return read(device); }
  /// The plan's count of steps at each sample.
  std::vector<std::int64_t> steps() const;
  /// Forgets the samples so far.
  void clear() const;

 private:
  friend struct detail::Internals;
  explicit Probe(std::shared_ptr<detail::ProbeState> state) : state_(std::move(state)) {}

  View read(const Device& device) const;

  std::shared_ptr<detail::ProbeState> state_;
};

/// A handle to one step of work, recorded once and run many times. It keeps alive all that the step uses.
/// Safe from several threads, whose runs take turns.
class Plan {
 public:
  explicit Plan(const Device& device = Device::best(), PlanOptions options = {});

  /// Calls `step`. The launches, array operations and copies that this thread sends meanwhile do not run: they become
  /// the plan's step. Throws ArgumentError if the plan has a step already, or if `step` reads an array on the host or
  /// uses another device. After any exception the plan is still empty, and the arrays and probes that `step` made throw
  /// when they are used.
  void record(const std::function<void()>& step) const;

  /// Inside `record`: adds a function that runs at this point of each step, on the thread that runs the plan. What it
  /// sends to the device runs at once, in order with the rest.
  void host(std::function<void()> action, const std::string& label = "host") const;

  /// Whether this thread is inside `record`, of any plan.
  static bool is_recording();

  /// Inside `record`, for steps that meet bad data and cannot throw: an int64 with no axes that holds 0. If a step
  /// leaves another number there, the run throws ArgumentError with `describe(number)`, within about 10 ms or at its
  /// end.
  static View alarm(std::function<std::string(std::int64_t)> describe);

  /// How many steps are done, as a read-only int64 array with no axes. During the first step it holds 0.
  Array counter() const { return counter_view(); }

  /// Samples `array` at the end of steps. Throws ArgumentError while the plan runs.
  [[nodiscard]] Probe probe(const View& array, const ProbeOptions& options = {}) const;

  /// Runs steps in the order of the default queue, and returns once the last is queued. While another plan is
  /// recorded, this run becomes a part of that plan's step.
  void run(std::int64_t steps = 1, const RunOptions& options = {}) const;

  /// Runs until a step leaves `flag`, one bool or integer, other than 0, and at most `max_steps` steps. Returns how
  /// many ran, or 0 while another plan is recorded.
  std::int64_t run_until(const View& flag, std::int64_t max_steps = INT64_MAX, const RunOptions& options = {}) const;

  /// Makes the current run, or else the next, throw InterruptedError between two steps. A signal handler may call this.
  /// With nested plans, call it on the outermost.
  void interrupt() const noexcept;

  /// Over all runs, those inside other plans included.
  std::int64_t steps() const;
  /// Sets that count, and clears the probes. The arrays stay as they are.
  void reset(std::int64_t steps = 0) const;

  /// The commands of a step and what each waits for, in Graphviz's language.
  std::string dot() const;

  Device device() const;

 private:
  View counter_view() const;

  std::shared_ptr<detail::PlanState> state_;
};

}  // namespace kernsmith

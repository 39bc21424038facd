#pragma once

#include <mutex>

#include "runtime/plan/probe_state.hpp"
#include "runtime/plan/recording.hpp"
#include "runtime/plan/schedule.hpp"

namespace kernsmith::detail {

/// The most steps in one replay. The counter has as many numbers, each 1 more than the last, so that every step of a
/// replay reads its own and one kernel advances them all.
constexpr std::int64_t most_unrolled = 256;

/// What is behind a Plan.
struct PlanState {
  PlanState(DeviceState& on, PlanOptions chosen) : device(on), options(std::move(chosen)) {}

  /// Made at the first call.
  View counter();
  void set_steps(std::int64_t count);
  /// Makes the schedule, unless there is one that is up to date.
  void update_schedule();
  /// Whether a step can change the array.
  bool may_write(const View& array) const;

  DeviceState& device;
  const PlanOptions options;
  std::atomic<std::int64_t> done = 0;
  std::atomic<bool> is_interrupted = false;

  /// Held during a run. Guards the rest, apart from what no longer changes once the plan is recorded.
  std::recursive_mutex mutex;
  enum { Empty, BeingRecorded, Ready, Running } stage = Empty;
  std::vector<Step> steps;
  std::vector<Alarm> alarms;
  std::vector<PlanState*> descendants;  ///< All that it nests, at any depth.
  int depth = 1;
  std::optional<View> counters;
  std::vector<std::shared_ptr<ProbeState>> probes;
  /// Rises when it gets a counter or a probe, which outdates its own schedule and those of the plans around it.
  std::atomic<std::uint64_t> revision = 0;
  std::unique_ptr<Schedule> schedule;
  /// How many steps are queued between two looks at the clock and at `is_interrupted`.
  std::int64_t stride = 1;
};

/// Returns the steps that ran. `flag` may be null.
std::int64_t run_plan(PlanState& plan, std::int64_t steps, const View* flag, const RunOptions& options);

std::string draw_plan(const PlanState& plan);

}  // namespace kernsmith::detail

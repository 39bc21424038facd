#include <algorithm>
#include <bit>
#include <kernsmith/profiler.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/device_state.hpp"
#include "runtime/plan/plan_state.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {
namespace {

constexpr double seconds_between_looks = 0.01;
constexpr std::int64_t longest_stride = 1 << 20;

void raise_alarms_of(const PlanState& plan) {
  const Queue queue = handle_to<Device>(plan.device).queue();
  for (const Alarm& alarm : plan.alarms) {
    std::int64_t code = 0;
    queue.download(&code, sizeof code, alarm.code);
    if (code == 0) continue;
    // What follows from one fault must not be reported by the next run.
    for (const Alarm& each : plan.alarms) queue.fill(each.code, 0);
    fail<ArgumentError>("in a step of the plan '{}', {}", plan.options.name, alarm.describe(code));
  }
}

// One call of `run` or `run_until`.
class Run {
 public:
  Run(PlanState& plan, const View* flag, const RunOptions& options, const Run* outer)
      : plan_(plan), lock_(plan.mutex), flag_(flag), options_(options), outer_(outer), section_(plan.options.name) {
    if (plan.stage == PlanState::Running)
      fail<ArgumentError>("the plan '{}' cannot run inside its own run", plan.options.name);
    plan.update_schedule();
    plan.stage = PlanState::Running;
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { plan_.stage = PlanState::Ready; }

  std::int64_t run(std::int64_t steps) {
    total_ = steps;
    for (std::int64_t queued = 0; ran_ < steps && !is_set_;) {
      if (queued >= plan_.stride) pace(std::exchange(queued, 0));
      stop_if_interrupted(steps);
      const std::int64_t count = advance(std::min({steps - ran_, plan_.stride - queued, steps_until_probes()}));
      ran_ += count;
      queued += count;
      for (const auto& probe : plan_.probes) probe->serve(plan_.done, plan_.schedule->holds(*probe));
    }
    if (outer_ != nullptr) return ran_;
    raise_alarms();
    report_progress();
    stop_if_interrupted(steps);
    return ran_;
  }

 private:
  // Runs at least one step, and at most `count`.
  std::int64_t advance(std::int64_t count) {
    Schedule& schedule = *plan_.schedule;
    if (!schedule.is_plain()) {
      schedule.run_step([&](const NestedRun& nested) {
        Run(*nested.plan, nested.flag ? &*nested.flag : nullptr, {}, this).run(nested.steps);
      });
      // A host step may have been the first to ask for a counter.
      plan_.update_schedule();
    } else if (flag_ == nullptr) {
      schedule.run(count);
      return count;
    } else if (const std::int64_t looped = schedule.run_until(*flag_, count, is_set_); looped > 0) {
      return looped;
    } else {
      schedule.run(1);
    }
    if (flag_ != nullptr) {
      std::uint64_t value = 0;
      handle_to<Device>(plan_.device).queue().download(&value, flag_->nbytes(), *flag_);
      is_set_ = value != 0;
    }
    return 1;
  }

  std::int64_t steps_until_probes() const {
    std::int64_t steps = INT64_MAX;
    for (const std::shared_ptr<ProbeState>& each : plan_.probes) {
      const ProbeState& probe = *each;
      steps = std::min(steps, plan_.schedule->holds(probe) ? probe.steps_until_full(plan_.done)
                                                           : probe.every - plan_.done % probe.every);
    }
    return steps;
  }

  // Keeps the host one stride ahead of the device, and fits the stride to the time that steps take.
  void pace(std::int64_t queued) {
    std::int64_t finished = queued;
    if (!plan_.device.driver->is_synchronous && flag_ == nullptr) {
      finished = std::exchange(in_flight_, queued);
      plan_.device.explaining_faults([&] {
        const auto earlier = std::exchange(end_of_stride_, plan_.device.default_lane.stream->record(false));
        if (earlier != nullptr) earlier->wait();
      });
    }
    const double now = host_seconds();
    if (finished > 0) {
      const double fitting = seconds_between_looks * static_cast<double>(finished) / std::max(now - last_look_, 1e-9);
      const auto most = static_cast<double>(std::min(4 * plan_.stride, longest_stride));
      plan_.stride =
          static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::clamp(fitting, 1.0, most))));
    }
    last_look_ = now;
    raise_alarms();
    report_progress();
  }

  void raise_alarms() const {
    raise_alarms_of(plan_);
    for (const PlanState* nested : plan_.descendants) raise_alarms_of(*nested);
  }

  void report_progress() const {
    if (options_.progress) options_.progress(ran_, total_);
    if (outer_ != nullptr) outer_->report_progress();
  }

  void stop_if_interrupted(std::int64_t steps) const {
    for (const Run* run = this; run != nullptr; run = run->outer_) {
      PlanState& plan = run->plan_;
      // A plan around this one finishes its step if that is quick.
      if (!plan.is_interrupted || (run != this && host_seconds() - start_ < 1)) continue;
      plan.is_interrupted = false;
      if (run != this) {
        fail<InterruptedError>("the plan '{}' was interrupted after {} steps, and inside the next, in the plan '{}'",
                               plan.options.name, run->ran_, plan_.options.name);
      }
      fail<InterruptedError>("the plan '{}' was interrupted after {}{} steps", plan.options.name, ran_,
                             flag_ != nullptr ? "" : fmt::format(" of {}", steps));
    }
  }

  PlanState& plan_;
  const std::lock_guard<std::recursive_mutex> lock_;
  const View* flag_;
  const RunOptions& options_;
  const Run* outer_;
  const Section section_;
  std::int64_t ran_ = 0;
  std::int64_t total_ = 0;
  bool is_set_ = false;
  const double start_ = host_seconds();
  double last_look_ = start_;
  std::unique_ptr<backend::Event> end_of_stride_;
  std::int64_t in_flight_ = 0;
};

}  // namespace

std::int64_t run_plan(PlanState& plan, std::int64_t steps, const View* flag, const RunOptions& options) {
  return Run(plan, flag, options, nullptr).run(steps);
}

}  // namespace kernsmith::detail

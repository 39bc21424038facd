#include "runtime/plan/schedule.hpp"

#include <algorithm>
#include <bit>

#include "base/internals.hpp"
#include "runtime/device_state.hpp"
#include "runtime/plan/kernels.hpp"
#include "runtime/plan/plan_state.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {
namespace {

// Enough to hide the start of a replay, and few enough for a graph to be built in some milliseconds.
constexpr std::int64_t wanted_commands = 1024;

// A probe that is due less often is served between replays, and so costs the other steps nothing.
constexpr std::int64_t often = 16;

std::uint64_t revision_of(const PlanState& plan) {
  std::uint64_t sum = plan.revision;
  for (const PlanState* nested : plan.descendants) sum += nested->revision;
  return sum;
}

// Through an address, every step would read the first number.
bool can_unroll(const PlanState& plan) { return !plan.counters || !state_of(plan.counters->buffer()).is_exported; }

template <class Send>
void append_recorded(std::vector<Recorded>& commands, PlanState& plan, Send send) {
  Recording recording(plan.device, plan, __builtin_frame_address(0));
  send();
  for (Step& step : recording.steps) commands.push_back(std::get<Recorded>(std::move(step)));
}

void count_steps(const std::vector<std::pair<PlanState*, std::int64_t>>& covered, std::int64_t times) {
  for (const auto& [plan, steps] : covered) plan->done += steps * times;
}

}  // namespace

Schedule::Schedule(PlanState& plan) : plan_(plan) {
  for (const Step& step : plan.steps) {
    if (const auto* command = std::get_if<Recorded>(&step)) {
      commands_.list.push_back(*command);
    } else if (const auto* host = std::get_if<HostStep>(&step)) {
      close_stretch();
      pieces_.emplace_back(host);
    } else if (const auto& nested = std::get<NestedRun>(step); !write_out(nested)) {
      close_stretch();
      pieces_.emplace_back(&nested);
    }
  }
  if (!is_plain()) {
    commands_.list = unrolled(1);
    close_stretch();
  } else {
    for (const std::shared_ptr<ProbeState>& each : plan.probes) {
      const ProbeState& probe = *each;
      if (probe.every >= often || !plan.device.driver->has_graphs) continue;
      const View counter = plan.counter();
      append_recorded(commands_.list, plan, [&] { probe.sample(1, &counter); });
      held_probes_.push_back(&probe);
    }
    const std::int64_t fitting = wanted_commands / std::max<std::int64_t>(std::ssize(commands_.list), 1);
    const std::int64_t most = can_unroll(plan) ? most_unrolled : 1;
    unroll_ = std::clamp<std::int64_t>(plan.options.unroll.value_or(fitting), 1, most);
  }
  revision_ = revision_of(plan);
}

bool Schedule::is_outdated() const { return revision_ != revision_of(plan_); }

bool Schedule::holds(const ProbeState& probe) const {
  return std::count(held_probes_.begin(), held_probes_.end(), &probe) > 0;
}

bool Schedule::write_out(const NestedRun& nested) {
  PlanState& inner = *nested.plan;
  const std::lock_guard lock(inner.mutex);
  if (nested.flag || !inner.probes.empty() || nested.steps > (can_unroll(inner) ? most_unrolled : 1)) return false;
  if (inner.stage == PlanState::Running) return false;
  inner.update_schedule();
  const Schedule& schedule = *inner.schedule;
  if (!schedule.is_plain() || nested.steps * std::ssize(schedule.commands_.list) > wanted_commands) return false;
  for (Recorded& command : schedule.unrolled(nested.steps)) {
    command.label.insert(0, inner.options.name + "/");
    commands_.list.push_back(std::move(command));
  }
  commands_.covered.emplace_back(&inner, nested.steps);
  for (const auto& [plan, steps] : schedule.commands_.covered)
    commands_.covered.emplace_back(plan, steps * nested.steps);
  return true;
}

void Schedule::close_stretch() {
  Commands commands = std::exchange(commands_, {});
  pieces_.emplace_back(Stretch{std::make_unique<Batch>(plan_.device, plan_.options.name, std::move(commands.list)),
                               std::move(commands.covered)});
}

std::vector<Recorded> Schedule::unrolled(std::int64_t steps) const {
  std::vector<Recorded> all;
  all.reserve(steps * commands_.list.size() + 1);
  for (std::int64_t step = 0; step < steps; ++step) {
    for (const Recorded& command : commands_.list) {
      all.push_back(command);
      if (plan_.counters) all.back().shift(region_of(*plan_.counters).memory, step * sizeof(std::int64_t));
    }
  }
  if (plan_.counters) {
    append_recorded(all, plan_, [&] {
      plan_kernel("ks_advance", handle_to<Device>(plan_.device))({.threads = most_unrolled, .label = "counter"},
                                                                 *plan_.counters, steps);
    });
  }
  return all;
}

void Schedule::run(std::int64_t steps) {
  while (steps > 0) {
    const auto length = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::min(steps, unroll_)));
    auto batch = batches_.find(length);
    if (batch == batches_.end())
      batch = batches_.try_emplace(length, plan_.device, plan_.options.name, unrolled(length)).first;
    batch->second.run();
    plan_.done += length;
    count_steps(commands_.covered, length);
    steps -= length;
  }
}

std::int64_t Schedule::run_until(const View& flag, std::int64_t most, bool& is_set) {
  if (!plan_.device.driver->has_graphs || is_timing()) return 0;
  const auto device = handle_to<Device>(plan_.device);
  const auto is_same = [&](const View& other) {
    return other.buffer() == flag.buffer() && other.offset() == flag.offset() && other.dtype() == flag.dtype();
  };
  if (!loop_ || !is_same(loop_->loop()->flag))
    loop_.emplace(plan_.device, plan_.options.name, unrolled(1),
                  Batch::Loop{flag, {Buffer(8, device), DType::Int32, {2}}});
  const View& status = loop_->loop()->status;
  device.queue().fill(status, most);
  if (!loop_->run()) return 0;
  std::array<std::int32_t, 2> left_and_flag{};
  device.queue().download(left_and_flag.data(), sizeof left_and_flag, status);
  const std::int64_t steps = most - left_and_flag[0];
  is_set = left_and_flag[1] != 0;
  plan_.done += steps;
  count_steps(commands_.covered, steps);
  return steps;
}

void Schedule::run_step(const std::function<void(const NestedRun&)>& run_nested) {
  for (const auto& piece : pieces_) {
    if (const auto* stretch = std::get_if<Stretch>(&piece)) {
      stretch->batch->run();
      count_steps(stretch->covered, 1);
    } else if (const auto* host = std::get_if<const HostStep*>(&piece)) {
      const HostWork timed("host", (*host)->label, "");
      (*host)->action();
    } else {
      run_nested(*std::get<const NestedRun*>(piece));
    }
  }
  ++plan_.done;
}

}  // namespace kernsmith::detail

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/plan/plan_state.hpp"

namespace kernsmith {

using detail::PlanState;
using detail::Recording;

namespace {

constexpr int deepest_nesting = 32;

std::unique_lock<std::recursive_mutex> lock_of(PlanState& plan) {
  plan.device.check_process();
  return std::unique_lock(plan.mutex);
}

void check_device(const PlanState& plan, std::string_view what, const Device& device) {
  if (&state_of(device) != &plan.device)
    fail<ArgumentError>("the plan '{}' is on {}, and {} on {}", plan.options.name, plan.device.info.id, what,
                        device.id());
}

void check_idle(const PlanState& plan, std::string_view operation) {
  if (plan.stage == PlanState::Running)
    fail<ArgumentError>("cannot {} the plan '{}' while it runs", operation, plan.options.name);
}

void warn_if_constant(const PlanState& plan, const detail::ProbeState& probe) {
  if (probe.source.size() == 0 || plan.may_write(probe.source)) return;
  warn(fmt::format(
      "no step of the plan '{}' writes an array that it probes. To probe an expression, form it inside record()",
      plan.options.name));
}

std::int64_t run_or_nest(const std::shared_ptr<PlanState>& plan, std::int64_t steps, const View* flag,
                         const RunOptions& options) {
  const auto lock = lock_of(*plan);
  const std::string& name = plan->options.name;
  if (plan->stage == PlanState::Empty) fail<ArgumentError>("the plan '{}' has no step; call record() first", name);
  if (plan->stage == PlanState::BeingRecorded)
    fail<ArgumentError>("the plan '{}' cannot run while it is recorded", name);
  if (steps < 0) fail<ArgumentError>("the plan '{}' cannot run {} steps", name, steps);
  if (flag != nullptr) {
    check_device(*plan, "the flag", flag->device());
    if (flag->size() != 1 || (flag->dtype() != DType::Bool && !is_integer(flag->dtype()))) {
      fail<ArgumentError>("run_until: the flag must be one bool or integer, and is {} with shape {}",
                          name_of(flag->dtype()), format_shape(flag->shape()));
    }
    if (!plan->may_write(*flag))
      fail<ArgumentError>("run_until: no step of the plan '{}' writes the flag; assign to it inside record()", name);
  }
  Recording* recording = Recording::current();
  if (recording == nullptr) return detail::run_plan(*plan, steps, flag, options);
  check_device(recording->plan, "the plan inside it", handle_to<Device>(plan->device));
  if (options.progress) fail<ArgumentError>("a nested run has no progress of its own; give that to the outermost");
  if (plan->depth == deepest_nesting) fail<ArgumentError>("plans nest at most {} deep", deepest_nesting);
  if (steps > 0) recording->add(detail::NestedRun{plan, steps, flag != nullptr ? std::optional(*flag) : std::nullopt});
  return 0;
}

void adopt_nested(PlanState& plan) {
  std::set<PlanState*> descendants;
  for (const detail::Step& step : plan.steps) {
    const auto* nested = std::get_if<detail::NestedRun>(&step);
    if (nested == nullptr) continue;
    descendants.insert(nested->plan.get());
    descendants.insert(nested->plan->descendants.begin(), nested->plan->descendants.end());
    plan.depth = std::max(plan.depth, nested->plan->depth + 1);
  }
  plan.descendants.assign(descendants.begin(), descendants.end());
}

}  // namespace

View PlanState::counter() {
  if (!counters) {
    counters =
        View(Buffer(most_unrolled * sizeof(std::int64_t), handle_to<Device>(device)), DType::Int64, {most_unrolled});
    set_steps(done);
    ++revision;
  }
  return View(counters->buffer(), DType::Int64, {}).read_only();
}

void PlanState::set_steps(std::int64_t count) {
  done = count;
  if (!counters) return;
  std::array<std::int64_t, most_unrolled> numbers{};
  std::iota(numbers.begin(), numbers.end(), count);
  const Unrecorded at_once;
  handle_to<Device>(device).queue().upload(*counters, numbers.data(), sizeof numbers);
}

void PlanState::update_schedule() {
  revision += std::erase_if(probes, [](const auto& probe) { return probe.use_count() == 1; });
  if (schedule != nullptr && !schedule->is_outdated()) return;
  // The old one may have run steps without advancing the counter.
  if (schedule != nullptr) set_steps(done);
  schedule = std::make_unique<Schedule>(*this);
}

bool PlanState::may_write(const View& array) const {
  const Usage* usage = state_of(array.buffer()).usage;
  const auto writes = [&](const Step& step) {
    const auto* command = std::get_if<Recorded>(&step);
    if (command == nullptr) return std::holds_alternative<HostStep>(step);
    return command->touches_everything ||
           std::any_of(command->accesses.begin(), command->accesses.end(),
                       [&](const Access& access) { return access.writes && access.usage == usage; });
  };
  const auto has_writer = [&](const PlanState* plan) {
    return std::any_of(plan->steps.begin(), plan->steps.end(), writes);
  };
  return has_writer(this) || std::any_of(descendants.begin(), descendants.end(), has_writer);
}

Plan::Plan(const Device& device, PlanOptions options)
    : state_(std::make_shared<PlanState>(state_of(device), std::move(options))) {
  if (const std::optional<int> unroll = state_->options.unroll;
      unroll && (*unroll < 1 || *unroll > detail::most_unrolled))
    fail<ArgumentError>("a plan unrolls 1 to {} steps, not {}", detail::most_unrolled, *unroll);
}

void Plan::record(const std::function<void()>& step) const {
  PlanState& plan = *state_;
  const auto lock = lock_of(plan);
  if (plan.stage != PlanState::Empty)
    fail<ArgumentError>("the plan '{}' has a step already; to extend it, run it inside another", plan.options.name);
  // What a recording around this one has put off belongs to its step.
  if (Recording* outer = Recording::current()) outer->settle();
  plan.stage = PlanState::BeingRecorded;
  const std::size_t earlier_probes = plan.probes.size();
  try {
    Recording recording(plan.device, plan, __builtin_frame_address(0));
    step();
    recording.finish();
    plan.steps = std::move(recording.steps);
    plan.alarms = std::move(recording.alarms);
  } catch (...) {
    for (; plan.probes.size() > earlier_probes; plan.probes.pop_back()) plan.probes.back()->is_void = true;
    plan.stage = PlanState::Empty;
    throw;
  }
  adopt_nested(plan);
  plan.stage = PlanState::Ready;
  for (const auto& probe : plan.probes) warn_if_constant(plan, *probe);
}

bool Plan::is_recording() { return Recording::current() != nullptr; }

View Plan::alarm(std::function<std::string(std::int64_t)> describe) {
  if (!is_recording()) fail<ArgumentError>("an alarm can be made only while a plan is recorded");
  return Recording::current()->add_alarm(std::move(describe));
}

void Plan::host(std::function<void()> action, const std::string& label) const {
  Recording* recording = Recording::current();
  if (recording == nullptr || &recording->plan != state_.get())
    fail<ArgumentError>("a host step can only be added to the plan '{}' inside its record()", state_->options.name);
  if (!action) fail<ArgumentError>("the host step '{}' has no function", label);
  recording->add(detail::HostStep{recording->in_sections(label), std::move(action)});
}

View Plan::counter_view() const {
  const auto lock = lock_of(*state_);
  return state_->counter();
}

Probe Plan::probe(const View& array, const ProbeOptions& options) const {
  PlanState& plan = *state_;
  const auto lock = lock_of(plan);
  check_idle(plan, "add a probe to");
  check_device(plan, "the array to probe", array.device());
  if (options.every < 1) fail<ArgumentError>("a probe samples every 1 or more steps, not every {}", options.every);
  if (array.ndim() == View::max_rank)
    fail<ArgumentError>("a probed array can have at most {} axes", View::max_rank - 1);
  if (plan.counters && array.buffer() == plan.counters->buffer())
    fail<ArgumentError>("a plan cannot probe its own counter; Probe::steps() gives the step of each sample");
  const detail::Unrecorded at_once;
  const auto probe = plan.probes.emplace_back(std::make_shared<detail::ProbeState>(array, options, plan.done));
  ++plan.revision;
  if (plan.stage == PlanState::Ready) warn_if_constant(plan, *probe);
  return handle_to<Probe>(probe);
}

void Plan::run(std::int64_t steps, const RunOptions& options) const { run_or_nest(state_, steps, nullptr, options); }

std::int64_t Plan::run_until(const View& flag, std::int64_t max_steps, const RunOptions& options) const {
  return run_or_nest(state_, max_steps, &flag, options);
}

void Plan::interrupt() const noexcept { state_->is_interrupted = true; }

std::int64_t Plan::steps() const { return state_->done; }

void Plan::reset(std::int64_t steps) const {
  const auto lock = lock_of(*state_);
  check_idle(*state_, "reset");
  if (Recording::current() != nullptr) fail<ArgumentError>("a plan cannot record a reset; do that in a host step");
  if (steps < 0 || steps > INT64_MAX / 2) fail<ArgumentError>("a plan's count of steps cannot be set to {}", steps);
  state_->set_steps(steps);
  for (const auto& probe : state_->probes) probe->restart(steps);
}

std::string Plan::dot() const {
  const auto lock = lock_of(*state_);
  return detail::draw_plan(*state_);
}

Device Plan::device() const { return handle_to<Device>(state_->device); }

View Probe::read(const Device& device) const {
  if (Recording::current() != nullptr)
    fail<ArgumentError>("a plan cannot record reading a probe; do that in a host step");
  if (state_->is_void) fail<ArgumentError>("the probe was made in a recording that failed");
  state_of(state_->source.device()).check_process();
  return state_->read(device);
}

std::vector<std::int64_t> Probe::steps() const { return state_->sampled_steps(); }
void Probe::clear() const { state_->restart({}); }

}  // namespace kernsmith

#include "runtime/plan/recording.hpp"

#include <algorithm>
#include <kernsmith/queue.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/device_state.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {
namespace {

constexpr std::size_t most_steps = 1 << 20;

}  // namespace

std::atomic<std::uint64_t> Recording::count;

Recording*& Recording::of_this_thread() {
  thread_local Recording* recording = nullptr;
  return recording;
}

Recording::Recording(DeviceState& on, PlanState& into, const void* frame)
    : rebinding(frame),
      device(on),
      plan(into),
      outer_(std::exchange(of_this_thread(), this)),
      outer_sections_(open_sections().size()) {
  ++observers;
}

Recording::~Recording() {
  origin->has_failed = !is_finished_;
  --observers;
  of_this_thread() = outer_;
}

std::string Recording::in_sections(std::string_view label) const {
  return open_sections().substr(outer_sections_).append(label);
}

void Recording::add(DeviceState& on, const Command& command) {
  if (&on != &device)
    fail<ArgumentError>("a plan on {} cannot record work on {}; do that in a host step", device.info.id, on.info.id);
  if (const auto* download = std::get_if<Command::Download>(&command.action); download && !download->pinned) {
    fail<ArgumentError>(
        "a plan cannot record an operation that reads an array on the host; do that in a host step. Such are item(), "
        "to_vector(), "
        "a mask as an index, argwhere, bincount, a histogram without a range, and a queue's copy of an array with "
        "gaps");
  }
  if (const auto* upload = std::get_if<Command::Upload>(&command.action); upload && !upload->pinned)
    return add_upload(command);
  if (steps.size() == most_steps)
    fail<ArgumentError>("a plan's step can have at most {} commands; record one pass of the loop", most_steps);
  settle_before(&command);
  steps.emplace_back(Recorded(command, in_sections(command.label)));
}

// The host's memory may be gone by the first run, so its content stays on the device.
void Recording::add_upload(const Command& command) {
  const auto& upload = std::get<Command::Upload>(command.action);
  const Buffer constant(upload.bytes, handle_to<Device>(device));
  const backend::Region region{state_of(constant).memory};
  const Access accesses[] = {{state_of(constant).usage, false}, command.accesses[0]};
  {
    const Unrecorded at_once;
    const Access written{state_of(constant).usage, true};
    device.submit(device.default_lane, {.label = command.label,
                                        .action = Command::Upload{region, upload.from, upload.bytes, nullptr},
                                        .accesses = {&written, 1},
                                        .work = command.work});
  }
  add(device, {.label = "copy",
               .action = Command::Copy{upload.to, region, upload.bytes},
               .accesses = accesses,
               .work = {2 * command.work.bytes}});
}

void Recording::add(Step step) {
  settle_before(nullptr);
  steps.push_back(std::move(step));
}

void Recording::defer(const std::shared_ptr<Deferred>& work, std::span<Usage* const> reads) {
  put_off_.push_back({work, {reads.begin(), reads.end()}});
}

void Recording::settle_before(const Command* command) {
  const auto is_endangered = [&](const PutOff& entry) {
    return command == nullptr || command->touches_everything ||
           std::any_of(command->accesses.begin(), command->accesses.end(), [&](const Access& access) {
             return access.writes && std::count(entry.reads.begin(), entry.reads.end(), access.usage) > 0;
           });
  };
  // Settling records commands, and so comes back here.
  std::vector<std::shared_ptr<Deferred>> due;
  std::erase_if(put_off_, [&](const PutOff& entry) {
    std::shared_ptr<Deferred> work = entry.work.lock();
    if (work == nullptr || work->is_settled()) return true;
    return is_endangered(entry) && (due.push_back(std::move(work)), true);
  });
  for (const std::shared_ptr<Deferred>& work : due) work->settle();
}

void Recording::finish() {
  settle_before(nullptr);
  const std::set<const Usage*> abandoned = rebinding.abandoned();
  const auto uses_one = [&](const Step& step) {
    const auto* command = std::get_if<Recorded>(&step);
    return command != nullptr && std::any_of(command->accesses.begin(), command->accesses.end(),
                                             [&](const Access& access) { return abandoned.contains(access.usage); });
  };
  if (const auto step = std::find_if(steps.begin(), steps.end(), uses_one); step != steps.end()) {
    warn(fmt::format(
        "'{}' uses an array whose handle was given another array while the plan was recorded, which does not happen "
        "again "
        "in later steps. In place of x = x + 1, write x.assign(x + 1); in place of a swap, record both halves",
        std::get<Recorded>(*step).label));
  }
  is_finished_ = true;
}

View Recording::add_alarm(std::function<std::string(std::int64_t)> describe) {
  const Unrecorded at_once;
  const View code(Buffer(sizeof(std::int64_t), handle_to<Device>(device)), DType::Int64, {});
  handle_to<Device>(device).queue().fill(code, 0);
  return alarms.emplace_back(Alarm{code, std::move(describe)}).code;
}

void refuse_recorded_scalar(const Argument& number, std::string_view operation) {
  if (state_of(number) != nullptr && Recording::current() != nullptr)
    fail<ArgumentError>("a plan cannot {} a Scalar, and follow its changes; use Array::assign", operation);
}

}  // namespace kernsmith::detail

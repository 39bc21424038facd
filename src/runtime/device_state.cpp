#include "runtime/device_state.hpp"

#include "base/errors.hpp"
#include "runtime/plan/recording.hpp"
#include "runtime/waiting.hpp"

namespace kernsmith::detail {

DeviceState::DeviceState(DeviceInfo device_info, std::unique_ptr<backend::Device> device_driver)
    : info(std::move(device_info)),
      driver(std::move(device_driver)),
      pool(*this),
      stopwatch(*this),
      default_lane(timeline.acquire(*this, *driver)) {}

std::atomic<int> observers;

void DeviceState::submit(Lane& lane, const Command& command) {
  check_process();
  const bool observed = is_observed();
  if (observed && Recording::current() != nullptr) [[unlikely]]
    return Recording::current()->add(*this, command);
  deferred.before(command);
  try {
    timeline.before(lane, command);
    if (observed) [[unlikely]] {
      stopwatch.time(lane, command, [&] { execute(*lane.stream, command); });
    } else {
      execute(*lane.stream, command);
    }
  } catch (const KernelFaultError& error) {
    if (!driver->is_synchronous) throw_fault(error);
    fail<KernelFaultError>("the kernel '{}' faulted on {}: {}", command.label, info.id, error.what());
  }
  timeline.after(lane, command);
}

void DeviceState::execute(backend::Stream& stream, const Command& command) {
  const auto stages = [&](const auto* transfer) {
    return transfer != nullptr && !transfer->pinned && !info.shares_host_memory &&
           transfer->bytes >= Staging::worthwhile;
  };
  const auto* upload = std::get_if<Command::Upload>(&command.action);
  const auto* download = std::get_if<Command::Download>(&command.action);
  const bool blocks = (upload != nullptr && !upload->pinned) || (download != nullptr && !download->pinned);
  if (blocks && !driver->is_synchronous) await_if_interruptible(stream);
  if (stages(upload) && staging_.upload(*driver, stream, *upload)) return;
  if (stages(download) && staging_.download(*driver, stream, *download)) return;
  if (const auto* replay = std::get_if<Command::Replay>(&command.action)) {
    if (replay->graph != nullptr) stream.replay(*replay->graph);
    return;
  }
  dispatch(stream, command.action);
}

Lane& DeviceState::side_lane(std::size_t number) {
  return *explaining_faults([&] {
    const std::lock_guard lock(mutex_);
    Lane*& lane = side_lanes_[number];
    if (lane == nullptr) lane = &timeline.acquire(*this, *driver);
    return lane;
  });
}

void DeviceState::synchronize(Lane& lane) {
  explaining_faults([&] { timeline.synchronize(lane); });
}

void DeviceState::synchronize() {
  explaining_faults([&] { timeline.synchronize(); });
}

void DeviceState::throw_inherited() const {
  fail<ForkError>(
      "{} was opened before this process was forked, and what was made on it belongs to the parent; "
      "open the device after the fork, or start workers by spawning",
      info.id);
}

void DeviceState::throw_fault(const KernelFaultError& error) {
  fail<KernelFaultError>("a kernel faulted on {} (the last one launched was '{}'): {}", info.id, timeline.last_kernel(),
                         error.what());
}

}  // namespace kernsmith::detail

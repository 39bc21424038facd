#include "runtime/registry.hpp"

#include <algorithm>
#include <atomic>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/compile_target.hpp"
#include "runtime/device_state.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {
namespace {

// What this process has opened. A forked child starts another, and never touches its parent's, not even the lock.
struct Registry {
  const Registry* parent = nullptr;  // Keeps what the parent opened reachable for leak checkers.
  unsigned generation = fork_generation();
  std::recursive_mutex mutex = {};
  std::map<std::string_view, Offer> offers = {};
  std::map<std::string, DeviceState*, std::less<>> devices = {};
};

Registry& registry() {
  static std::atomic<Registry*> current;
  Registry* known = current;
  if (known != nullptr && known->generation == fork_generation()) return *known;
  auto fresh = std::make_unique<Registry>(known);
  return current.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

// A bit for each back end whose driver was started, and for each that listed a GPU, in this process or a parent.
std::atomic<unsigned> started_drivers;
std::atomic<unsigned> drivers_with_gpus;

// Work in flight ends before its driver does, and its printf output appears.
void finish_all_devices() {
  std::unique_lock lock(registry().mutex);
  const auto devices = registry().devices;
  lock.unlock();
  for (const auto& [id, device] : devices) {
    try {
      if (id == device->info.id) device->synchronize();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a fault that was, or can no longer be, reported.
    }
  }
  finish_requested_profile();
}

DeviceState& open_new(std::string_view id) {
  start_requested_profile();
  const std::size_t colon = std::min(id.find(':'), id.size());
  const std::string_view number = colon < id.size() ? id.substr(colon + 1) : "0";
  const auto all = backend::backends();
  const auto backend =
      std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.name == id.substr(0, colon); });
  if (backend == all.end() || number.empty() || number.size() > 4 ||
      number.find_first_not_of("0123456789") != std::string_view::npos) {
    fail<DeviceError>("'{}' is not a device; expected cpu, cuda, cuda:N, opencl or opencl:N", id);
  }
  const Offer& offer = offer_of(*backend);
  const std::size_t index = std::stoul(std::string(number));
  if (offer.inherited) fail<ForkError>("cannot open {}: {}", id, offer.reason);
  if (offer.devices.empty()) fail<DeviceError>("there is no device {}: {}", id, offer.reason);
  if (index >= offer.devices.size())
    fail<DeviceError>("there is no device {}; the last is {}", id, offer.devices.back().id);
  const DeviceInfo& info = offer.devices[index];
  if (const auto known = registry().devices.find(info.id); known != registry().devices.end()) return *known->second;
  auto* device = new DeviceState(info, backend->open(info, static_cast<int>(index)));
  registry().devices[info.id] = device;
  call_at_exit(finish_all_devices);
  return *device;
}

}  // namespace

const Offer& offer_of(const backend::Backend& backend) {
  const std::lock_guard lock(registry().mutex);
  if (const auto known = registry().offers.find(backend.name); known != registry().offers.end()) return known->second;
  const unsigned bit = 1U << (&backend - backend::backends().data());
  Offer offer{.reason = "its driver lists no device",
              .inherited = !backend.survives_fork && (started_drivers & bit) != 0};
  if (offer.inherited) {
    offer.reason = "its driver was started before this process was forked; start workers by spawning";
  } else {
    try {
      offer.devices = backend.list();
      started_drivers |= bit;
      if (!offer.devices.empty() && offer.devices[0].is_gpu) drivers_with_gpus |= bit;
    } catch (const DeviceError& error) {
      offer.reason = error.what();
    }
  }
  offer.had_gpu = (drivers_with_gpus & bit) != 0;
  for (std::size_t i = 0; i < offer.devices.size(); ++i) {
    offer.devices[i].id =
        &backend == &backend::backends().back() ? std::string(backend.name) : fmt::format("{}:{}", backend.name, i);
  }
  return registry().offers[backend.name] = std::move(offer);
}

std::string compile_target(const DeviceInfo& device) {
  for (const backend::Backend& backend : backend::backends()) {
    if (backend.cross_compiler != nullptr && backend.cross_compiler(device.architecture) != nullptr)
      return device.architecture;
  }
  return device.id;
}

DeviceState& open_device(std::string_view id) {
  Registry& state = registry();
  const std::lock_guard lock(state.mutex);
  if (const auto known = state.devices.find(id); known != state.devices.end()) return *known->second;
  DeviceState& device = open_new(id);
  state.devices.emplace(id, &device);
  return device;
}

}  // namespace kernsmith::detail

#include <kernsmith/device.hpp>
#include <kernsmith/queue.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/registry.hpp"

namespace kernsmith {

Device::Device(std::string_view id) : state_(&detail::open_device(id)) {}

Device Device::best(const DeviceNeeds& needs) {
  const auto suits = [&](const DeviceInfo& info) { return info.has_float64 || !needs.float64; };
  if (const std::string chosen = environment("KERNSMITH_DEVICE"); !chosen.empty()) {
    try {
      Device device(chosen);
      if (!suits(device.info())) fail<UnsupportedError>("KERNSMITH_DEVICE names {}, which has no float64", device.id());
      return device;
    } catch (const DeviceError& error) {
      fail<DeviceError>("KERNSMITH_DEVICE: {}", error.what());
    }
  }
  for (const backend::Backend& backend : backend::backends()) {
    const detail::Offer& offer = detail::offer_of(backend);
    // A worker must not fall back from its parent's GPU without saying so.
    if (offer.inherited && offer.had_gpu) fail<ForkError>("cannot open {}: {}", backend.name, offer.reason);
    for (const DeviceInfo& info : offer.devices) {
      if (info.is_gpu && suits(info)) return Device(info.id);
    }
  }
  return Device(backend::backends().back().name);
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> devices;
  for (const backend::Backend& backend : backend::backends()) {
    const detail::Offer& offer = detail::offer_of(backend);
    devices.insert(devices.end(), offer.devices.begin(), offer.devices.end());
  }
  return devices;
}

std::vector<MissingBackend> Device::missing_backends() {
  std::vector<MissingBackend> missing;
  for (const backend::Backend& backend : backend::backends()) {
    const detail::Offer& offer = detail::offer_of(backend);
    if (offer.devices.empty()) missing.push_back({std::string(backend.name), offer.reason});
  }
  return missing;
}

const DeviceInfo& Device::info() const { return state_->info; }

// The default lane is never released, so its handle owns nothing and costs nothing to copy.
Queue Device::queue() const {
  return handle_to<Queue>(std::shared_ptr<detail::Lane>(std::shared_ptr<void>(), &state_->default_lane));
}

void Device::synchronize() const { state_->synchronize(); }

void Device::synchronize_all() const {
  synchronize();
  state_->explaining_faults([&] { state_->driver->wait_for_others(); });
}

std::uint64_t Device::free_memory() const {
  const MemoryUse use = memory_use();
  const std::optional<std::uint64_t> free = state_->explaining_faults([&] { return state_->driver->free_memory(); });
  const std::uint64_t at_most = info().memory - std::min(use.in_buffers, info().memory);
  return free ? std::min(*free + use.in_pool, at_most) : at_most;
}

std::optional<int> Device::native_attribute(int number) const {
  return state_->explaining_faults([&] { return state_->driver->attribute(number); });
}

MemoryUse Device::memory_use() const {
  state_->check_process();
  return state_->pool.use();
}

void Device::release_memory() const {
  state_->check_process();
  state_->pool.release();
}

}  // namespace kernsmith

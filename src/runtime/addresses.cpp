#include "runtime/addresses.hpp"

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"

namespace kernsmith {
namespace detail {

void Addresses::add(const std::shared_ptr<Storage>& storage) {
  const std::lock_guard lock(mutex_);
  by_start_[storage->memory->address] = storage;
}

void Addresses::remove(std::uint64_t start) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = by_start_.find(start); entry != by_start_.end() && entry->second.expired())
    by_start_.erase(entry);
}

std::shared_ptr<Storage> Addresses::find(std::uint64_t address) {
  std::unique_lock lock(mutex_);
  const auto after = by_start_.upper_bound(address);
  std::shared_ptr<Storage> storage = after != by_start_.begin() ? std::prev(after)->second.lock() : nullptr;
  lock.unlock();
  return storage != nullptr && address - storage->memory->address < storage->size ? storage : nullptr;
}

}  // namespace detail

namespace {

detail::DeviceState& with_addresses(const Device& device) {
  if (!device.info().has_addresses) fail<UnsupportedError>("memory on {} has no addresses", device.id());
  state_of(device).check_process();
  return state_of(device);
}

Buffer foreign_buffer(detail::DeviceState& device, std::uint64_t address, std::size_t bytes,
                      std::shared_ptr<void> owner) {
  if (!device.explaining_faults([&] { return device.driver->reaches(address, bytes); }))
    fail<ArgumentError>("the {} bytes at the address {:#x} are not memory of {}", bytes, address, device.info.id);
  auto storage = std::make_shared<detail::Storage>();
  storage->device = &device;
  storage->is_foreign = true;
  storage->size = bytes;
  storage->block = std::make_unique<detail::Block>(std::make_unique<backend::Memory>());
  storage->block->memory->address = address;
  storage->memory = storage->block->memory.get();
  storage->usage = &storage->block->usage;
  storage->usage->owner = storage;
  storage->owner = std::move(owner);
  storage->is_exported = true;
  // Without an owner, the addresses may go to another allocation while this lives.
  if (storage->owner != nullptr) device.addresses.add(storage);
  return handle_to<Buffer>(std::move(storage));
}

}  // namespace

std::uint64_t View::address() const {
  detail::DeviceState& state = with_addresses(device());
  detail::Storage& storage = state_of(buffer_);
  if (!storage.is_exported.exchange(true)) {
    storage.memory->expose(storage.size);
    state.addresses.add(detail::Internals::owner(buffer_));
  }
  state.deferred.settle_readers(*storage.usage);
  return detail::region_of(*this).address();
}

bool View::is_aligned(std::size_t bytes) const {
  return (state_of(buffer_).is_foreign ? detail::region_of(*this).address() : offset_) % bytes == 0;
}

View View::at(std::uint64_t address, DType dtype, Shape shape, Shape strides, const Device& device,
              std::shared_ptr<void> owner) {
  detail::DeviceState& state = with_addresses(device);
  if (byte_size(dtype, shape) == 0) return {Buffer(0, device), dtype, shape};
  const auto element = static_cast<std::int64_t>(size_of(dtype));
  if (address % element != 0)
    fail<ArgumentError>("the address {:#x} is not a multiple of {}, as {} needs", address, element, name_of(dtype));
  std::int64_t below = 0;
  std::int64_t above = element;
  bool fits = strides.size() == shape.size();
  for (std::size_t axis = 0; axis < shape.size() && fits; ++axis) {
    std::int64_t reach = 0;
    fits = !__builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach) && reach > -(1LL << 56) && reach < 1LL << 56;
    if (fits) (reach < 0 ? below : above) += std::abs(reach);
  }
  if (!fits || address < static_cast<std::uint64_t>(below) || address > UINT64_MAX - above) {
    fail<ArgumentError>("no array at {:#x} has the shape {} and the strides {}", address, format_shape(shape),
                        format_shape(strides));
  }
  if (std::shared_ptr<detail::Storage> known = state.addresses.find(address - below)) {
    const std::uint64_t offset = address - known->memory->address;
    if (offset + above <= known->size && offset % element == 0)
      return {handle_to<Buffer>(std::move(known)), dtype, std::move(shape), std::move(strides),
              static_cast<std::int64_t>(offset)};
    if (!known->is_foreign) {
      fail<ArgumentError>("{} bytes from offset {} do not fit a buffer of {}", below + above, offset - below,
                          known->size);
    }
  }
  return {foreign_buffer(state, address - below, below + above, std::move(owner)), dtype, std::move(shape),
          std::move(strides), below};
}

}  // namespace kernsmith

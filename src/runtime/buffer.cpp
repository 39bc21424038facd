#include <kernsmith/buffer.hpp>
#include <kernsmith/interrupt.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/waiting.hpp"

namespace kernsmith {
namespace detail {

Storage::~Storage() {
  if (memory == nullptr) return;
  if (device->is_inherited()) {
    leave_to_parent(std::move(block));
    return;
  }
  if (is_exported) device->addresses.remove(memory->address);
  if (block == nullptr) return;
  if (is_foreign) {
    try {
      if (owner != nullptr && !device->driver->is_synchronous && !is_exiting())
        device->timeline.retire(std::move(owner), std::move(block->usage));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call on the device reports the fault.
    }
  } else {
    if (is_exported) memory->expose(0);
    device->pool.give_back(std::move(block));
  }
}

void PinnedStorage::note_copy(Lane& lane) {
  device->explaining_faults([&] {
    const std::lock_guard lock(mutex);
    last_copies[&lane] = lane.stream->record(false);
  });
}

void PinnedStorage::wait() {
  device->explaining_faults([&] {
    const std::lock_guard lock(mutex);
    for (const auto& [lane, event] : last_copies) await(*event);
    last_copies.clear();
  });
}

PinnedStorage::~PinnedStorage() {
  if (device->is_inherited()) {
    leave_to_parent(std::move(memory));
    for (auto& [lane, event] : last_copies) leave_to_parent(std::move(event));
    return;
  }
  try {
    const Interrupt::Scope within_a_destructor(nullptr);
    if (!is_exiting()) wait();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): after a fault nothing is in flight.
  }
}

}  // namespace detail

Buffer::Buffer(std::size_t bytes, const Device& device) : storage_(std::make_shared<detail::Storage>()) {
  detail::DeviceState& state = state_of(device);
  state.check_process();
  storage_->device = &state;
  storage_->size = bytes;
  storage_->block = state.pool.take(bytes);
  storage_->memory = storage_->block->memory.get();
  storage_->usage = &storage_->block->usage;
  storage_->usage->owner = storage_;
}

std::size_t Buffer::size() const { return storage_->size; }
Device Buffer::device() const { return handle_to<Device>(*storage_->device); }

PinnedBuffer::PinnedBuffer(std::size_t bytes, const Device& device)
    : storage_(std::make_shared<detail::PinnedStorage>()) {
  detail::DeviceState& state = state_of(device);
  storage_->device = &state;
  storage_->size = bytes;
  storage_->usage.owner = storage_;
  if (bytes <= INT64_MAX) {
    storage_->memory =
        state.explaining_faults([&] { return state.driver->allocate_pinned(std::max<std::size_t>(bytes, 1)); });
  }
  if (storage_->memory == nullptr)
    fail<OutOfMemoryError>("cannot pin {} of host memory for {}", format_bytes(bytes), device.id());
}

std::size_t PinnedBuffer::size() const { return storage_->size; }
Device PinnedBuffer::device() const { return handle_to<Device>(*storage_->device); }

std::byte* PinnedBuffer::data() const {
  storage_->wait();
  return storage_->memory->data;
}

}  // namespace kernsmith

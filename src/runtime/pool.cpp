#include "runtime/pool.hpp"

#include <bit>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"

namespace kernsmith::detail {
namespace {

std::size_t capacity_for(std::size_t bytes) {
  const std::size_t step = std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 256, 32 << 20);
  return (std::max<std::size_t>(bytes, 1) + step - 1) / step * step;
}

}  // namespace

std::unique_ptr<Block> Pool::take(std::size_t bytes) {
  const DeviceInfo& info = device_.info;
  if (bytes > info.max_allocation) {
    fail<OutOfMemoryError>("cannot allocate {} on {}, where one buffer can have at most {}", format_bytes(bytes),
                           info.id, format_bytes(info.max_allocation));
  }
  const std::size_t capacity = std::min<std::size_t>(capacity_for(bytes), info.max_allocation);
  std::unique_lock lock(mutex_);
  if (const auto sized = free_.find(capacity); sized != free_.end() && !sized->second.empty()) {
    std::unique_ptr<Block> block = std::move(sized->second.back());
    sized->second.pop_back();
    use_.in_pool -= capacity;
    use_.in_buffers += capacity;
    return block;
  }
  // Free memory of sizes that are no longer asked for must not starve the rest of the process.
  const bool hoarding = use_.in_pool > info.memory / 4;
  lock.unlock();
  std::unique_ptr<Block> block = hoarding ? nullptr : allocate(capacity);
  if (block == nullptr) {
    release();
    block = allocate(capacity);
  }
  if (block == nullptr) {
    fail<OutOfMemoryError>("cannot allocate {} on {}: buffers hold {} of its {}", format_bytes(bytes), info.id,
                           format_bytes(use().in_buffers), format_bytes(info.memory));
  }
  return block;
}

std::unique_ptr<Block> Pool::allocate(std::size_t capacity) {
  const std::lock_guard lock(mutex_);
  // The host, and OpenCL, promise more than they have, and fail only when the memory is first touched.
  if (use_.in_buffers + use_.in_pool + capacity > device_.info.memory) return nullptr;
  std::unique_ptr<backend::Memory> memory =
      device_.explaining_faults([&] { return device_.driver->allocate(capacity); });
  if (memory == nullptr) return nullptr;
  use_.in_buffers += capacity;
  return std::make_unique<Block>(Block{std::move(memory), capacity, {}});
}

void Pool::give_back(std::unique_ptr<Block> block) {
  const std::lock_guard lock(mutex_);
  use_.in_buffers -= block->capacity;
  use_.in_pool += block->capacity;
  free_[block->capacity].push_back(std::move(block));
}

void Pool::release() {
  std::unique_lock lock(mutex_);
  const auto blocks = std::exchange(free_, {});
  use_.in_pool = 0;
  lock.unlock();
  device_.synchronize();
}

MemoryUse Pool::use() {
  const std::lock_guard lock(mutex_);
  return use_;
}

}  // namespace kernsmith::detail

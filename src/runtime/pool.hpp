#pragma once

#include <kernsmith/device.hpp>
#include <map>
#include <mutex>

#include "runtime/command.hpp"

namespace kernsmith::detail {

/// One allocation of the driver's. Its usage stays with it in the pool, so that its next owner waits for its last.
struct Block {
  std::unique_ptr<backend::Memory> memory;
  std::size_t capacity = 0;
  Usage usage;
};

/// Keeps freed memory of one device for reuse, in sizes that waste at most an eighth.
class Pool {
 public:
  explicit Pool(DeviceState& device) : device_(device) {}

  /// Throws OutOfMemoryError, after giving all free memory back to the driver.
  std::unique_ptr<Block> take(std::size_t bytes);
  void give_back(std::unique_ptr<Block> block);

  /// Waits for the device, and returns the free blocks to the driver.
  void release();
  MemoryUse use();

 private:
  std::unique_ptr<Block> allocate(std::size_t capacity);

  DeviceState& device_;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<std::unique_ptr<Block>>> free_;
  MemoryUse use_;
};

}  // namespace kernsmith::detail

#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

namespace kernsmith::backend::cpu {

/// CUDA gives a thread up to 512 KiB of local memory. Only the pages that a fiber touches take room.
constexpr std::size_t stack_bytes = 576 << 10;

/// How many fibers may run at once. Each stack and its fence are two of the process's limited mappings.
constexpr unsigned max_fibers = 16384;

/// Stacks for fibers, kept from one launch to the next.
class StackPool {
 public:
  /// The tops of `count` stacks; empty if the system has no room.
  std::vector<char*> take(unsigned count);
  void give_back(const std::vector<char*>& stacks);

 private:
  std::mutex mutex_;
  std::vector<char*> free_;
};

}  // namespace kernsmith::backend::cpu

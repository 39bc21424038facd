#include "backend/cpu/stacks.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace kernsmith::backend::cpu {

std::vector<char*> StackPool::take(unsigned count) {
  const std::lock_guard lock(mutex_);
  const auto fence = static_cast<std::size_t>(getpagesize());
  while (free_.size() < count) {
    void* mapping = mmap(nullptr, fence + stack_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) return {};
    mprotect(mapping, fence, PROT_NONE);
    // Tops at one offset in their pages would all fall into the same few sets of the cache.
    free_.push_back(static_cast<char*>(mapping) + fence + stack_bytes - free_.size() % 12 * 256);
  }
  std::vector<char*> stacks(free_.end() - count, free_.end());
  free_.resize(free_.size() - count);
  return stacks;
}

void StackPool::give_back(const std::vector<char*>& stacks) {
  const std::lock_guard lock(mutex_);
  free_.insert(free_.end(), stacks.begin(), stacks.end());
}

}  // namespace kernsmith::backend::cpu

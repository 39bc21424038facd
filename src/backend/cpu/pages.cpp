#include "backend/cpu/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

namespace kernsmith::backend::cpu {
namespace {

// Each fence costs two of the 65,530 mappings that Linux allows a process; fibers may take half of those.
constexpr int max_fences = 8192;
std::atomic<int> fences;

std::size_t round_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

}  // namespace

Pages::Pages(std::size_t bytes, bool is_dense) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t usable = round_up(bytes, page);
  void* mapping = mmap(nullptr, usable + page, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (is_dense ? 0 : MAP_NORESERVE), -1, 0);
  if (mapping == MAP_FAILED) return;
  mapping_ = mapping;
  length_ = usable + page;
  std::byte* end = static_cast<std::byte*>(mapping) + usable;
  data_ = end - round_up(bytes, 256);
  if (bytes >= 4 << 20) madvise(mapping, usable, MADV_HUGEPAGE);
  fenced_ = fences < max_fences && mprotect(end, page, PROT_NONE) == 0;
  fences += fenced_;
}

Pages::~Pages() {
  if (mapping_ != nullptr) munmap(mapping_, length_);
  fences -= fenced_;
}

}  // namespace kernsmith::backend::cpu

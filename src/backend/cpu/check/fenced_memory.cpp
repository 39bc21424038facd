#include "backend/cpu/check/fenced_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::cpu {
namespace {

// Each opening splits a mapping, of which a process has only so many.
constexpr int most_openings = 2000;

bool allow(std::uint64_t address, std::size_t bytes) {
  const std::size_t skew = address % getpagesize();
  return mprotect(reinterpret_cast<void*>(address - skew), bytes + skew, PROT_READ | PROT_WRITE) == 0;
}

}  // namespace

FencedMemory::FencedMemory(std::size_t bytes, std::size_t offset) {
  const auto page = static_cast<std::size_t>(getpagesize());
  // 2^32 elements of 16 bytes, or less where the process's addresses are limited.
  for (std::size_t fence = std::size_t{1} << 36; fence >= page && range_ == 0; fence /= 16) {
    range_bytes_ = 2 * fence + (bytes / page + 2) * page;
    void* range = mmap(nullptr, range_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) continue;
    range_ = reinterpret_cast<std::uint64_t>(range);
    begin_ = range_ + fence + offset % page;
  }
  if (range_ != 0 && allow(begin_, bytes)) return;
  if (range_ != 0) munmap(reinterpret_cast<void*>(range_), range_bytes_);
  fail<OutOfMemoryError>("the checker has no room for {}", format_bytes(bytes));
}

FencedMemory::~FencedMemory() { munmap(reinterpret_cast<void*>(range_), range_bytes_); }

bool FencedMemory::open(std::uint64_t address, std::size_t bytes) {
  const std::uint64_t page = getpagesize();
  if (address / page == last_opened_ && (address + bytes - 1) / page == last_opened_) return true;
  last_opened_ = address / page;
  return ++openings_ <= most_openings && bytes <= range_end() - address && allow(address, bytes);
}

}  // namespace kernsmith::backend::cpu

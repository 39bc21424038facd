#pragma once

#include <cstddef>
#include <cstdint>

namespace kernsmith::backend::cpu {

/// Zeroed memory in the middle of a wide range of unused addresses, so that even the access of a 32-bit index that
/// has wrapped is known to be meant for it.
class FencedMemory {
 public:
  /// It starts `offset` bytes into a page. Throws OutOfMemoryError.
  explicit FencedMemory(std::size_t bytes, std::size_t offset = 0);
  FencedMemory(const FencedMemory&) = delete;
  FencedMemory& operator=(const FencedMemory&) = delete;
  ~FencedMemory();

  /// Lets a stray access within its range go through. False if there have been too many.
  bool open(std::uint64_t address, std::size_t bytes);

  void forget_openings() { openings_ = 0; }

  std::uint64_t begin() const { return begin_; }
  std::uint64_t range_begin() const { return range_; }
  std::uint64_t range_end() const { return range_ + range_bytes_; }

 private:
  std::uint64_t range_ = 0;
  std::size_t range_bytes_ = 0;
  std::uint64_t begin_ = 0;
  std::uint64_t last_opened_ = 0;
  int openings_ = 0;
};

}  // namespace kernsmith::backend::cpu

#pragma once

#include <cstddef>

namespace kernsmith::backend::cpu {

/// Memory straight from the system, away from the heap, so that a kernel that runs past it damages nothing of the
/// host's. It ends at an inaccessible page, for as many allocations as the system has mappings to spare.
class Pages {
 public:
  /// `data()` is null if there is no room. Unless it `is_dense`, only the pages that are written count.
  explicit Pages(std::size_t bytes, bool is_dense = true);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  /// Aligned to 256 bytes.
  std::byte* data() const { return data_; }

 private:
  void* mapping_ = nullptr;
  std::size_t length_ = 0;
  std::byte* data_ = nullptr;
  bool fenced_ = false;
};

}  // namespace kernsmith::backend::cpu

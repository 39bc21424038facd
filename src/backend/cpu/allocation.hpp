#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/pages.hpp"

namespace kernsmith::backend::cpu {

/// The memory of a buffer. Its address is 0 if there was no room.
class Allocation final : public Memory {
 public:
  explicit Allocation(std::size_t bytes);

  void expose(std::size_t bytes) const override;

  struct Exposed {
    std::uint64_t address;
    std::size_t bytes;
    std::size_t capacity;
  };
  /// All that kernels may reach through stored addresses.
  static std::vector<Exposed> exposed();

 private:
  Pages pages_;
  std::size_t capacity_;
};

}  // namespace kernsmith::backend::cpu

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace kernsmith::detail {

struct Storage;

/// The storage of one device whose address is known outside. Memory that comes back by its address then is the buffer
/// that it was, and its uses are ordered with the others.
class Addresses {
 public:
  void add(const std::shared_ptr<Storage>& storage);
  /// While the storage that starts there is destroyed.
  void remove(std::uint64_t start);
  /// The one that starts last at or before `address`, if it holds that byte.
  std::shared_ptr<Storage> find(std::uint64_t address);

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<Storage>> by_start_;
};

}  // namespace kernsmith::detail

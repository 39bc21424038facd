#pragma once

#include <atomic>
#include <kernsmith/scalar.hpp>
#include <mutex>

namespace kernsmith::detail {

/// What is behind a Scalar.
struct ScalarState : std::enable_shared_from_this<ScalarState> {
  ScalarState(DType type, const Device& on) : dtype(type), device(on) {}

  using Bytes = std::array<std::byte, 16>;

  Bytes value() const {
    const std::lock_guard lock(mutex);
    return bytes;
  }

  const DType dtype;
  const Device device;
  std::atomic<std::uint64_t> version = 0;
  mutable std::recursive_mutex mutex;
  alignas(8) Bytes bytes{};
  /// Made when it is first asked for.
  std::optional<View> writable;
  std::optional<View> on_device;
};

}  // namespace kernsmith::detail

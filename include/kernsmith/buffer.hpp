#pragma once

#include <kernsmith/device.hpp>
#include <kernsmith/dtype.hpp>
#include <kernsmith/internals.hpp>
#include <memory>
#include <span>

namespace kernsmith {

namespace detail {
struct Storage;
struct PinnedStorage;
}  // namespace detail

/// A handle to bytes on a device. They return to the device's pool with the last handle, even while work on them is
/// still queued.
class Buffer {
 public:
  /// The content is undefined. Throws OutOfMemoryError.
  explicit Buffer(std::size_t bytes, const Device& device = Device::best());

  std::size_t size() const;
  Device device() const;

  bool operator==(const Buffer&) const = default;

 private:
  friend struct detail::Internals;
  explicit Buffer(std::shared_ptr<detail::Storage> storage) : storage_(std::move(storage)) {}
  detail::Storage& state() const { return *storage_; }
  const std::shared_ptr<detail::Storage>& owner() const { return storage_; }

  std::shared_ptr<detail::Storage> storage_;
};

/// A handle to host memory that a device copies to and from at full speed, while the host goes on.
class PinnedBuffer {
 public:
  /// The content is undefined. Throws OutOfMemoryError.
  explicit PinnedBuffer(std::size_t bytes, const Device& device = Device::best());

  std::size_t size() const;

  /// Waits for the queued copies that use it. Ask again after queueing another.
  std::byte* data() const;

  Device device() const;

  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data()), size() / sizeof(T)};
  }

 private:
  friend struct detail::Internals;
  detail::PinnedStorage& state() const { return *storage_; }

  std::shared_ptr<detail::PinnedStorage> storage_;
};

}  // namespace kernsmith

#pragma once

#include <kernsmith/device_info.hpp>
#include <kernsmith/internals.hpp>
#include <string_view>
#include <vector>

namespace kernsmith {

class Queue;

namespace detail {
class DeviceState;
}

/// What `Device::best` must find.
struct DeviceNeeds {
  bool float64 = false;
};

/// A back end that has no device to offer, and why.
struct MissingBackend {
  std::string name;
  std::string reason;
};

/// The memory that kernsmith holds on a device, in bytes.
struct MemoryUse {
  std::uint64_t in_buffers = 0;
  std::uint64_t in_pool = 0;  ///< Free for new buffers.
};

/// A handle to a device. A device stays open until the process ends. Safe from several threads.
class Device {
 public:
  /// Opens "cuda:0", "opencl:1" or "cpu"; "cuda" and "opencl" are their first devices.
  /// Throws DeviceError if there is no such device.
  explicit Device(std::string_view id);

  /// KERNSMITH_DEVICE, else CUDA, else an OpenCL GPU, else `cpu`.
  /// Throws UnsupportedError if KERNSMITH_DEVICE names a device that does not meet `needs`.
  static Device best(const DeviceNeeds& needs = {});

  static std::vector<MissingBackend> missing_backends();

  const DeviceInfo& info() const;
  const std::string& id() const { return info().id; }

  /// The queue that work goes to when none is named.
  Queue queue() const;

  /// Waits for all its queues. Throws KernelFaultError if a kernel faulted.
  void synchronize() const;
  /// Also waits for the work of other libraries in this process.
  void synchronize_all() const;

  MemoryUse memory_use() const;
  /// The bytes that new buffers could still get, those in the pool included.
  std::uint64_t free_memory() const;
  /// CUDA's `CUdevice_attribute` of this number. Unset on other devices, and if the driver does not know it.
  std::optional<int> native_attribute(int number) const;
  /// Waits for all its queues, and returns the pool's free memory to the system.
  void release_memory() const;

  bool operator==(const Device&) const = default;

 private:
  friend struct detail::Internals;
  explicit Device(detail::DeviceState& state) : state_(&state) {}
  detail::DeviceState& state() const { return *state_; }

  detail::DeviceState* state_;
};

/// Every device of this machine. Opens none.
std::vector<DeviceInfo> devices();

}  // namespace kernsmith

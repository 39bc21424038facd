#pragma once

#include <kernsmith/error.hpp>
#include <kernsmith/view.hpp>

#include "base/internals.hpp"
#include "base/process.hpp"
#include "runtime/addresses.hpp"
#include "runtime/deferred.hpp"
#include "runtime/pool.hpp"
#include "runtime/profile/stopwatch.hpp"
#include "runtime/staging.hpp"
#include "runtime/timeline.hpp"

namespace kernsmith::detail {

/// An open device. It is never destroyed, so that no order of destruction at exit can go wrong.
class DeviceState {
 public:
  DeviceState(DeviceInfo device_info, std::unique_ptr<backend::Device> device_driver);

  /// The one path of all work. It runs the command, or adds it to the plan that this thread records.
  void submit(Lane& lane, const Command& command);
  /// One of the lanes that all plans share for work beside the default lane.
  Lane& side_lane(std::size_t number);
  void synchronize(Lane& lane);
  void synchronize();

  /// Whether this process was forked since the device was opened. Then nothing of it may be used, or freed.
  bool is_inherited() const { return generation_ != fork_generation(); }
  void check_process() const {
    if (is_inherited()) [[unlikely]]
      throw_inherited();
  }

  /// Calls the driver, and adds what is known of the kernel to the report of an earlier fault.
  template <class F>
  auto explaining_faults(F call) {
    check_process();
    try {
      return call();
    } catch (const KernelFaultError& error) {
      throw_fault(error);
    }
  }

  const DeviceInfo info;
  const std::unique_ptr<backend::Device> driver;
  Timeline timeline;
  DeferredReads deferred;
  Addresses addresses;
  Pool pool;
  Stopwatch stopwatch;
  Lane& default_lane;

 private:
  [[noreturn]] void throw_inherited() const;
  [[noreturn]] void throw_fault(const KernelFaultError& error);
  void execute(backend::Stream& stream, const Command& command);

  const unsigned generation_ = fork_generation();
  Staging staging_;
  std::mutex mutex_;
  std::map<std::size_t, Lane*> side_lanes_;
};

/// Drops a driver's object in a forked child without destroying it.
template <class T>
void leave_to_parent(std::unique_ptr<T> object) {
  [[maybe_unused]] const T* const leaked = object.release();
}

/// What is behind a Buffer: a block of the pool's, or memory that `owner` keeps alive.
struct Storage {
  DeviceState* device = nullptr;
  std::size_t size = 0;
  const backend::Memory* memory = nullptr;
  Usage* usage = nullptr;
  std::unique_ptr<Block> block;
  std::shared_ptr<void> owner;
  /// Its address is known outside, so it may be written without a command, and no read of it can be put off.
  std::atomic<bool> is_exported = false;
  /// Another library allocated it, and `block` only describes it.
  bool is_foreign = false;

  ~Storage();
};

/// What is behind a PinnedBuffer.
struct PinnedStorage {
  DeviceState* device = nullptr;
  std::size_t size = 0;
  std::unique_ptr<backend::PinnedMemory> memory;
  Usage usage;
  std::mutex mutex;
  std::map<const Lane*, std::unique_ptr<backend::Event>> last_copies;

  /// After a copy with it has gone to `lane`.
  void note_copy(Lane& lane);
  void wait();
  ~PinnedStorage();
};

inline backend::Region region_of(const View& view) {
  return {state_of(view.buffer()).memory, static_cast<std::size_t>(view.offset())};
}

}  // namespace kernsmith::detail

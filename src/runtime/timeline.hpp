#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "runtime/command.hpp"

namespace kernsmith::detail {

class DeviceState;

/// What is behind a Queue. Lanes belong to their device and are reused, so a Mark never dangles.
struct Lane {
  DeviceState* device = nullptr;
  std::unique_ptr<backend::Stream> stream;
  std::size_t index = 0;
  bool in_use = true;
  std::uint64_t submitted = 0;
  std::uint64_t completed = 0;         ///< As far as is known.
  std::vector<std::uint64_t> follows;  ///< For each lane, the ticket that this one already waits for.
  /// Once this event is done, so is that ticket.
  std::unique_ptr<backend::Event> checkpoint;
  std::uint64_t checkpoint_ticket = 0;
};

/// Orders the commands of one device's lanes by what they read and write. It records an event only when one lane must
/// wait for another, and holds no lock while a command runs.
class Timeline {
 public:
  Lane& acquire(DeviceState& device, backend::Device& driver);
  void release(Lane& lane);

  /// Makes `lane` wait for the work on other lanes that `command` conflicts with.
  void before(Lane& lane, const Command& command);
  /// Notes that `command` is in `lane`'s stream.
  void after(Lane& lane, const Command& command);

  void synchronize(Lane& lane);
  void synchronize();
  bool is_done(Lane& lane);

  /// Destroys `object` once the work that `usage` lists is known to be done. With more than `most` objects
  /// waiting, it waits for the device.
  void retire(std::shared_ptr<void> object, Usage usage, std::size_t most = 64);

  std::string last_kernel();

 private:
  struct Retired {
    std::shared_ptr<void> object;
    Usage usage;
  };

  static void follow(Lane& lane, Mark mark);
  /// Learns what is done, without waiting. These two need the lock.
  void catch_up();
  std::vector<Retired> take_finished();

  std::mutex mutex_;
  std::deque<Lane> lanes_;
  std::atomic<bool> has_several_lanes_ = false;
  Mark last_unbounded_;  ///< The last command that touched everything.
  std::vector<Retired> retired_;
  std::string last_kernel_;
};

}  // namespace kernsmith::detail

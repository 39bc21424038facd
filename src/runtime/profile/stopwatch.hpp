#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "runtime/command.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {

/// Times the commands of one device, between two events each, and passes the times on once they are known.
class Stopwatch {
 public:
  explicit Stopwatch(DeviceState& device) : device_(device) {}

  /// `execute` puts the command into the lane's stream.
  void time(Lane& lane, const Command& command, const std::function<void()>& execute);
  /// Waits for all that is being timed.
  void complete();

  /// See `copy_bandwidth`.
  double bandwidth();

 private:
  /// A moment on both clocks. CUDA gives times as floats, so each is taken from a recent one.
  struct Anchor {
    std::unique_ptr<backend::Event> event;
    double seconds;
  };
  struct InFlight {
    ProfileEvent event;
    Profiles profiles;
    std::shared_ptr<Anchor> anchor;
    std::unique_ptr<backend::Event> start, end;
  };

  void time_on_device(Lane& lane, ProfileEvent event, Profiles profiles, const std::function<void()>& execute);
  Anchor take_anchor();
  backend::Stream& own_stream();
  /// Waits until at most `left` are in flight.
  void collect(std::size_t left);

  DeviceState& device_;
  std::mutex mutex_;
  std::unique_ptr<backend::Stream> own_stream_;
  std::shared_ptr<Anchor> anchor_;
  std::deque<InFlight> in_flight_;
  double bandwidth_ = 0;
};

}  // namespace kernsmith::detail

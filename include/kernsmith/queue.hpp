#pragma once

#include <kernsmith/argument.hpp>
#include <kernsmith/internals.hpp>
#include <kernsmith/view.hpp>

namespace kernsmith {

namespace detail {
struct Lane;
struct EventState;
}  // namespace detail

/// A handle to a point in a queue's work.
class Event {
 public:
  /// Waits until the work before it is done.
  void wait() const;
  bool is_done() const;
  /// Waits for both, and returns the device's time between them. They must be of one device.
  double seconds_since(const Event& start) const;

 private:
  friend struct detail::Internals;
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}
  detail::EventState& state() const { return *state_; }

  std::shared_ptr<detail::EventState> state_;
};

/// A handle to a sequence of work on one device. Work on different queues may overlap; where it shares a buffer, the
/// later waits for the earlier without being told to. On `cpu`, each call does its work before it returns.
/// Safe from several threads.
class Queue {
 public:
  /// A new queue.
  explicit Queue(const Device& device);

  Device device() const;

  /// Copies elements between views of one type and shape, whatever their layouts and devices. They may overlap.
  void copy(const View& to, const View& from) const;
  /// Sets every element to a number.
  void fill(const View& to, const Argument& number) const;

  /// These move a view's elements, in C order, and return when the host's memory is done with.
  /// Throws ArgumentError unless `bytes` is the view's size.
  void upload(const View& to, const void* from, std::size_t bytes) const;
  void download(void* to, std::size_t bytes, const View& from) const;

  /// These return at once. The view must be contiguous, and `offset` counts bytes into the pinned buffer.
  void upload(const View& to, const PinnedBuffer& from, std::size_t offset = 0) const;
  void download(const PinnedBuffer& to, const View& from, std::size_t offset = 0) const;

  Event record() const;
  /// Makes later work on this queue wait for the event.
  void wait(const Event& event) const;
  /// Waits for its work. Throws KernelFaultError if a kernel faulted.
  void synchronize() const;
  /// Whether its work is done. It does not wait. On OpenCL it may take a second call to see that.
  bool is_done() const;

  /// For work beside other CUDA libraries, whose streams are given as numbers. A queue is always in order with CUDA's
  /// legacy default stream. On other devices the handle is 0, and there is nothing to order.
  std::uint64_t native_stream() const;
  void wait_for_stream(std::uint64_t stream) const;
  void make_stream_wait(std::uint64_t stream) const;
  /// Makes it wait for the work of all queues on this view's buffer, as before handing that to another library.
  void wait_for_uses(const View& view) const;

  bool operator==(const Queue&) const = default;

 private:
  friend struct detail::Internals;
  explicit Queue(std::shared_ptr<detail::Lane> lane) : lane_(std::move(lane)) {}
  detail::Lane& state() const { return *lane_; }

  std::shared_ptr<detail::Lane> lane_;
};

}  // namespace kernsmith

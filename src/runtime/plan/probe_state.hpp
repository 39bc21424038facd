#pragma once

#include <atomic>
#include <deque>
#include <kernsmith/kernel.hpp>
#include <kernsmith/plan.hpp>
#include <mutex>

namespace kernsmith::detail {

/// Samples go into a ring on the device. A full ring is copied aside, which is quick, and from there to pinned memory
/// on another queue, while the steps go on.
class ProbeState {
 public:
  /// `steps` are done before it starts.
  ProbeState(const View& array, const ProbeOptions& options, std::int64_t steps);

  /// Launches the kernel that takes the sample, if one is due after `steps`, plus the value at `counter` if given.
  void sample(std::int64_t steps, const View* counter = nullptr) const;
  /// How many more steps, after `steps`, fill the ring.
  std::int64_t steps_until_full(std::int64_t steps) const;
  /// After `steps`, and at least whenever the ring fills. Unless the steps `took_samples`, also whenever one is due.
  void serve(std::int64_t steps, bool took_samples);

  View read(const Device& to);
  std::vector<std::int64_t> sampled_steps();
  /// Drops all samples, and goes on after `steps`; by default from where it is.
  void restart(std::optional<std::int64_t> steps);

  /// It was made in a recording that failed.
  std::atomic<bool> is_void = false;
  const View source;
  const std::int64_t every;

 private:
  struct Transfer {
    PinnedBuffer memory;
    std::size_t bytes = 0;  ///< 0 once they are collected.
  };

  void describe_layout();
  /// Starts to bring the samples so far to the host.
  void drain();
  void collect(Transfer& transfer);
  View part_of(const Buffer& buffer, std::int64_t first, std::int64_t count) const;

  const std::int64_t slots_;
  const std::size_t word_bytes_;
  const Kernel kernel_;
  const Buffer ring_;
  const Buffer aside_;
  std::int64_t slowest_stride_ = 1;
  std::optional<View> axes_;
  std::mutex mutex_;  ///< For the rest.
  std::int64_t steps_ = 0;
  std::array<Transfer, 2> transfers_;  ///< The older first.
  /// Samples are numbered from the plan's first step, whenever the probe began.
  std::int64_t first_ = 0;
  std::int64_t drained_ = 0;
  std::deque<std::vector<std::byte>> collected_;
};

}  // namespace kernsmith::detail

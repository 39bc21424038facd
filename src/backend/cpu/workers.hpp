#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

namespace kernsmith::backend::cpu {

/// The threads that share a launch. They start at the first launch that needs them, and live as long as the process.
class Workers {
 public:
  /// `count` includes the calling thread.
  explicit Workers(unsigned count) : shares_(count) {}

  /// Works on the items from the first argument up to the second. False stops the run. Must not throw.
  using Task = std::function<bool(std::uint64_t, std::uint64_t)>;

  /// Covers the items below `count` on at most `limit` threads, this one among them. Each thread starts with the same
  /// share every time, which keeps its data in its cache, and then helps the others.
  void run(std::uint64_t count, unsigned limit, const Task& task);

  /// Whether that many items are enough to keep all threads evenly busy.
  bool are_many(std::uint64_t count) const { return count >= steps_per_share * shares_.size(); }

 private:
  static constexpr std::uint64_t steps_per_share = 16;

  struct alignas(128) Share {
    std::atomic<std::uint64_t> next;
    std::uint64_t end = 0;
  };

  void start_threads();
  [[noreturn]] void serve(unsigned self);
  void work(unsigned self);

  std::mutex turn_;
  bool started_ = false;
  std::vector<Share> shares_;
  const Task* task_ = nullptr;
  unsigned threads_ = 0;
  std::uint64_t step_ = 1;
  std::atomic<bool> stopped_;
  alignas(128) std::atomic<std::uint32_t> round_;
  /// The lowest bit says that threads may still join the round; the rest counts those that are in it.
  alignas(128) std::atomic<std::uint32_t> members_;
};

}  // namespace kernsmith::backend::cpu

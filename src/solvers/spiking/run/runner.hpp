#pragma once

#include <atomic>

#include "solvers/spiking/run/host_side.hpp"
#include "solvers/spiking/run/samples.hpp"

namespace kernsmith::spiking {

/// Sends chunks of steps to the device, and takes in the samples of one while the next runs.
class Runner {
 public:
  Runner(const Model& model, const Machine& machine, HostSide& host, Samples& samples);

  /// Counts on from there.
  void restart(std::int64_t steps, std::uint64_t seed);
  void run(std::int64_t steps, const RunOptions& options);
  /// The plan's call for a batch of host steps.
  void serve(const Batch& batch);
  /// From a function that a run calls: finishes all whole steps so far, and takes in their samples.
  void catch_up();

  /// Those whose samples are in. Safe from several threads.
  std::int64_t steps() const { return done_; }
  std::uint64_t seed() const { return seed_; }
  bool is_running() const { return is_running_; }
  bool is_within_step() const { return serving_ != nullptr; }
  /// Throws NonFiniteError if a run has.
  void refuse_after_fault() const;

 private:
  struct Chunk {
    PinnedBuffer in;   ///< The schedule, and then the feeds.
    PinnedBuffer out;  ///< The fault, and then the rings of samples.
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::vector<int> rows_taken = {};  ///< By group.
  };

  void run_until(std::int64_t goal, const RunOptions& options);
  void prepare(std::int64_t count);
  void write_schedule(Chunk& chunk) const;
  void send();
  void run_with_host_steps(Chunk& chunk);
  /// These queue the copies for the chunk's steps from `from` up to `end`, and wait for them.
  void request(const Chunk& chunk, std::int64_t from, std::int64_t end) const;
  void take(Chunk& chunk, std::int64_t end);
  void drain();
  int rows_due(std::size_t group, std::int64_t from, std::int64_t end) const;

  const Model& model_;
  const Machine& machine_;
  HostSide& host_;
  Samples& samples_;
  std::size_t schedule_bytes_;
  std::vector<Chunk> chunks_;
  Chunk* in_flight_ = nullptr;
  Chunk* serving_ = nullptr;

  // Steps are prepared, sent and done, in this order.
  std::int64_t prepared_ = 0;
  std::int64_t sent_ = 0;
  std::atomic<std::int64_t> done_ = 0;
  std::vector<std::byte> feeds_;
  std::map<std::size_t, Twister> twisters_before_;
  std::int64_t served_step_ = 0;
  std::int64_t pace_ = 16;
  std::uint64_t seed_ = 0;
  bool is_running_ = false;
  std::string fault_;
};

}  // namespace kernsmith::spiking

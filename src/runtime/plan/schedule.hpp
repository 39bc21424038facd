#pragma once

#include <map>

#include "runtime/plan/batch.hpp"
#include "runtime/plan/recording.hpp"

namespace kernsmith::detail {

class ProbeState;

/// A plan's step, made ready to run: with small nested plans written out, and neighboring commands in batches.
class Schedule {
 public:
  /// The caller holds the plan's mutex, here and below.
  explicit Schedule(PlanState& plan);

  bool is_outdated() const;

  /// Whether the step is only commands, so that several steps make one batch.
  bool is_plain() const { return pieces_.empty(); }

  /// For a plain one. These queue steps, and `run_until` waits for them and returns how many ran, or 0 if the device
  /// cannot loop by itself.
  void run(std::int64_t steps);
  std::int64_t run_until(const View& flag, std::int64_t most, bool& is_set);

  /// For any other: queues one step, with `run_nested` for each plan that was not written out.
  void run_step(const std::function<void(const NestedRun&)>& run_nested);

  /// Whether its steps take the samples themselves.
  bool holds(const ProbeState& probe) const;

 private:
  /// Commands, and how many steps of other plans they stand for.
  struct Commands {
    std::vector<Recorded> list;
    std::vector<std::pair<PlanState*, std::int64_t>> covered;
  };
  struct Stretch {
    std::unique_ptr<Batch> batch;
    std::vector<std::pair<PlanState*, std::int64_t>> covered;
  };

  bool write_out(const NestedRun& nested);
  void close_stretch();
  std::vector<Recorded> unrolled(std::int64_t steps) const;

  PlanState& plan_;
  std::uint64_t revision_ = 0;
  Commands commands_;
  std::vector<std::variant<Stretch, const HostStep*, const NestedRun*>> pieces_;
  std::vector<const ProbeState*> held_probes_;
  std::int64_t unroll_ = 1;
  std::map<std::int64_t, Batch> batches_;  ///< By their steps, which are powers of two.
  std::optional<Batch> loop_;
};

}  // namespace kernsmith::detail

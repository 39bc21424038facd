#pragma once

#include "runtime/plan/recorded.hpp"

namespace kernsmith::detail {

class DeviceState;

/// Commands that are sent together: as one graph where the device has those, and else one by one.
class Batch {
 public:
  /// What makes it repeat; see backend::Graph::Loop.
  struct Loop {
    View flag;
    View status;
  };

  Batch(DeviceState& device, std::string label, std::vector<Recorded> commands, std::optional<Loop> loop = {});
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// False, with nothing done, if it is a loop that the device cannot run by itself.
  bool run();

  const std::optional<Loop>& loop() const { return loop_; }

 private:
  void refresh_scalars();
  void build_graph();
  void spread_over_queues();
  void run_one_by_one();
  void submit_whole(const backend::Graph* graph);

  DeviceState& device_;
  std::string label_;
  std::vector<Recorded> commands_;
  std::optional<Loop> loop_;
  std::vector<std::size_t> with_scalars_;
  std::vector<PinnedStorage*> pinned_;
  Usage usage_;  ///< Of the graph.
  std::vector<Access> accesses_;
  bool touches_everything_ = false;
  bool wants_graph_;
  std::unique_ptr<backend::Graph> graph_;
  std::vector<Lane*> lanes_;
  std::vector<std::size_t> queue_of_;  ///< For each command; empty if all go to the default queue.
};

}  // namespace kernsmith::detail

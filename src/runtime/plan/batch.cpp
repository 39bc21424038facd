#include "runtime/plan/batch.hpp"

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/device_state.hpp"
#include "runtime/plan/order.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {
namespace {

constexpr std::size_t most_queues = 4;

}  // namespace

Batch::Batch(DeviceState& device, std::string label, std::vector<Recorded> commands, std::optional<Loop> loop)
    : device_(device),
      label_(std::move(label)),
      commands_(std::move(commands)),
      loop_(std::move(loop)),
      // A graph takes longer to start than one kernel.
      wants_graph_(device.driver->has_graphs && (commands_.size() > 1 || loop_)) {
  std::map<Usage*, bool> written{{&usage_, false}};
  if (loop_)
    written.insert({{state_of(loop_->flag.buffer()).usage, false}, {state_of(loop_->status.buffer()).usage, true}});
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    const Recorded& command = commands_[i];
    for (const Access& access : command.accesses) written[access.usage] |= access.writes;
    touches_everything_ |= command.touches_everything;
    if (command.has_scalars()) with_scalars_.push_back(i);
    if (command.pinned() != nullptr && std::count(pinned_.begin(), pinned_.end(), command.pinned()) == 0)
      pinned_.push_back(command.pinned());
  }
  for (const auto& [usage, writes] : written) accesses_.push_back({usage, writes});
  if (!device.driver->has_graphs && !device.driver->is_synchronous) spread_over_queues();
}

Batch::~Batch() {
  if (graph_ == nullptr) return;
  if (device_.is_inherited() || is_exiting()) {
    leave_to_parent(std::move(graph_));
    return;
  }
  try {
    device_.timeline.retire(std::move(graph_), std::move(usage_));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call on the device reports the fault.
  }
}

// One queue's wait for another costs more than a small kernel. So a queue gets whole chains of commands, which share
// nothing until the last command.
void Batch::spread_over_queues() {
  if (commands_.size() < 32) return;
  std::vector<std::size_t> chain(commands_.size());
  std::iota(chain.begin(), chain.end(), 0);
  const auto head_of = [&](std::size_t command) {
    while (chain[command] != command) command = chain[command] = chain[chain[command]];
    return command;
  };
  Order order;
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    for (const std::size_t earlier : order.add(commands_[i])) {
      chain[head_of(i)] = head_of(earlier);
      if (i + 1 == commands_.size()) break;
    }
  }
  std::map<std::size_t, std::size_t> numbers;
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    const std::size_t number = numbers.try_emplace(head_of(i), numbers.size()).first->second;
    queue_of_.push_back(commands_[i].pinned() != nullptr ? 0 : number % most_queues);
  }
  if (numbers.size() == 1) return queue_of_.clear();
  lanes_.push_back(&device_.default_lane);
  while (lanes_.size() < std::min(numbers.size(), most_queues)) lanes_.push_back(&device_.side_lane(lanes_.size()));
}

void Batch::build_graph() {
  wants_graph_ = false;
  std::optional<backend::Graph::Loop> loop;
  if (loop_) loop = {region_of(loop_->flag), static_cast<std::size_t>(loop_->flag.nbytes()), region_of(loop_->status)};
  const HostWork timed("compile", "graph", device_.info.id);
  try {
    device_.explaining_faults([&] {
      std::unique_ptr<backend::Graph> graph = device_.driver->create_graph(loop ? &*loop : nullptr);
      if (graph == nullptr) return;
      Order order;
      for (Recorded& command : commands_) {
        graph->follow(order.add(command));
        dispatch(*graph, command.command().action);
      }
      graph->finish();
      graph_ = std::move(graph);
    });
  } catch (const OutOfMemoryError&) {
    wants_graph_ = true;
    throw;
  } catch (const DeviceError& error) {
    warn(fmt::format("the plan '{}' runs without a graph, and so more slowly: {}", label_, error.what()));
  }
}

void Batch::refresh_scalars() {
  for (const std::size_t i : with_scalars_) {
    if (!commands_[i].refresh_scalars() || graph_ == nullptr) continue;
    const auto launch = std::get<Command::Launch>(commands_[i].command().action);
    if (graph_->update(i, *launch.function, launch.shape, launch.arguments)) continue;
    device_.timeline.retire(std::move(graph_), usage_);
    wants_graph_ = true;
  }
}

bool Batch::run() {
  refresh_scalars();
  // A graph's nodes cannot be timed apart.
  const bool as_graph = !is_timing();
  if (as_graph && wants_graph_) build_graph();
  if (as_graph && graph_ != nullptr) {
    submit_whole(graph_.get());
  } else if (loop_) {
    return false;
  } else {
    run_one_by_one();
  }
  for (PinnedStorage* pinned : pinned_) pinned->note_copy(device_.default_lane);
  return true;
}

void Batch::run_one_by_one() {
  const bool spread = !queue_of_.empty() && !is_timing();
  for (std::size_t i = 0; i < commands_.size(); ++i)
    device_.submit(spread ? *lanes_[queue_of_[i]] : device_.default_lane, commands_[i].command());
  if (spread) submit_whole(nullptr);
}

void Batch::submit_whole(const backend::Graph* graph) {
  device_.submit(device_.default_lane, {.label = label_,
                                        .action = Command::Replay{graph},
                                        .accesses = accesses_,
                                        .touches_everything = touches_everything_});
}

}  // namespace kernsmith::detail

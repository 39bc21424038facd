#pragma once

#include <kernsmith/solvers/neurons/group.hpp>

namespace kernsmith::neurons {

struct SpikeRecord;
struct StateRecord;

/// The spikes of a group, by time and then by cell.
class SpikeMonitor {
 public:
  explicit SpikeMonitor(const Group& group);

  const Group& group() const;
  std::int64_t size() const;
  std::vector<std::int64_t> cells() const;
  std::vector<double> times() const;
  /// For each cell.
  std::vector<std::int64_t> counts() const;
  void clear() const;

  const std::shared_ptr<SpikeRecord>& state() const { return state_; }

 private:
  std::shared_ptr<SpikeRecord> state_;
};

/// Variables and subexpressions as they are at the start of each step, or of every few.
class StateMonitor {
 public:
  /// By default of all cells.
  StateMonitor(const Group& group, std::vector<std::string> variables,
               std::optional<std::vector<std::int64_t>> cells = {}, std::int64_t every = 1);

  const Group& group() const;
  const std::vector<std::string>& variables() const;
  const std::vector<std::int64_t>& cells() const;
  std::vector<double> times() const;
  /// Cells by times, row after row.
  std::vector<double> values(const std::string& variable) const;
  void clear() const;

  const std::shared_ptr<StateRecord>& state() const { return state_; }

 private:
  std::shared_ptr<StateRecord> state_;
};

}  // namespace kernsmith::neurons

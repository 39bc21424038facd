#pragma once

#include <kernsmith/internals.hpp>
#include <kernsmith/solvers/neurons/group.hpp>

namespace kernsmith::neurons {

namespace detail {
struct SpikeRecord;
struct StateRecord;
}  // namespace detail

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

 private:
  friend struct kernsmith::detail::Internals;
  const std::shared_ptr<detail::SpikeRecord>& state() const { return state_; }

  std::shared_ptr<detail::SpikeRecord> state_;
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

 private:
  friend struct kernsmith::detail::Internals;
  const std::shared_ptr<detail::StateRecord>& state() const { return state_; }

  std::shared_ptr<detail::StateRecord> state_;
};

}  // namespace kernsmith::neurons

#pragma once

#include <kernsmith/solvers/neurons/monitors.hpp>
#include <kernsmith/solvers/neurons/synapses.hpp>
#include <mutex>

#include "solvers/neurons/language/declarations.hpp"
#include "solvers/neurons/model/columns.hpp"

namespace kernsmith::neurons {

using detail::GroupState;
using detail::Members;
using detail::SpikeRecord;
using detail::StateRecord;
using detail::SynapsesState;

/// Every call holds this, since a network reaches into all of its parts.
[[nodiscard]] std::unique_lock<std::recursive_mutex> take_turn();

/// What a network takes.
struct Owned {
  std::uint64_t owner = 0;
  /// Of that network.
  double dt = 0;
  std::int64_t steps = 0;
};

/// Cells or synapses, with their variables.
struct detail::Members : Owned {
  std::string name;
  /// Those with a column come first, in the order of the columns.
  std::vector<Declaration> declarations;
  Constants constants;  ///< The shared parameters too.
  Columns columns;
  bool are_synapses;

  /// Throws ArgumentError if a constant has the name of a variable.
  Members(std::string_view title, std::vector<Declaration> declared, Constants given, std::int64_t size, bool synapses);

  /// Null if there is none.
  const Declaration* find(std::string_view variable) const;
  std::size_t column_of(const Declaration& declaration) const { return &declaration - declarations.data(); }
};

/// A group's columns for itself, whose names no user can declare: whether a cell spiked in the last step; 1 more
/// than the steps since it last did, or 0 if it never did; and 1 while it is refractory.
constexpr std::string_view spiked_name = "_spiked", since_name = "_since", resting_name = "_refractory";

/// `lastspike` before the first spike, as Brian has it.
constexpr double long_ago = -1e4;

struct detail::GroupState : Members {
  using Members::Members;

  GroupOptions options;  ///< With the method that was chosen.
};

struct detail::SynapsesState : Members {
  SynapsesState(Members members, Group from, Group to, SynapseOptions given)
      : Members(std::move(members)), source(std::move(from)), target(std::move(to)), options(std::move(given)) {}

  Group source, target;
  SynapseOptions options;
  /// Of each synapse, as the whole groups number their cells.
  std::vector<std::int32_t> sources, targets;

  std::size_t delay_column() const { return column_of(*find("delay")); }
};

struct detail::SpikeRecord : Owned {
  explicit SpikeRecord(Group cells) : group(std::move(cells)) {}

  Group group;
  /// The step times 2^32, plus the cell. They are put in order when they are read.
  std::vector<std::uint64_t> keys;
  std::size_t sorted = 0;
};

struct detail::StateRecord : Owned {
  explicit StateRecord(Group from) : group(std::move(from)) {}

  Group group;
  std::vector<std::string> variables;
  std::vector<std::int64_t> cells;
  std::int64_t every = 1;
  std::vector<double> times;
  std::vector<double> values;  ///< Times by variables by cells.
};

}  // namespace kernsmith::neurons

#pragma once

#include <functional>
#include <kernsmith/array.hpp>
#include <kernsmith/internals.hpp>
#include <kernsmith/progress.hpp>

/// Spiking neural P systems: single runs, seeded runs, and every reachable configuration. Link kernsmith::solvers.
/// A spike count is below 2^31. Results are the same on every device, with a column for each neuron in their order.
namespace kernsmith::snp {

namespace detail {
struct Tables;
}

enum class NeuronKind { Regular, Input, Output };

struct Neuron {
  std::string name;
  NeuronKind kind = NeuronKind::Regular;
  std::int64_t spikes = 0;
  /// In LaTeX or plain text, such as "a(aa)+/a^2 -> a; 1" or "a^{3} \to \lambda".
  std::vector<std::string> rules = {};
  /// What an input sends in each step.
  std::vector<std::int64_t> train = {};
};

struct Synapse {
  std::string from;
  std::string to;
  std::int64_t weight = 1;
};

/// What goes with a row of a transition matrix.
struct MatrixRule {
  std::int64_t neuron = 1;  ///< From 1.
  std::string guard;        ///< An exact count, or an expression such as "a(aa)*".
  std::int64_t delay = 0;
};

/// A handle to a checked system. What makes one throws ArgumentError, or for a file FileError.
class System {
 public:
  System(const std::vector<Neuron>& neurons, const std::vector<Synapse>& synapses);

  /// A row of `matrix` is what a rule adds to each neuron, which for its own is negative.
  static System from_matrix(const std::vector<std::int64_t>& configuration,
                            const std::vector<std::vector<std::int64_t>>& matrix, const std::vector<MatrixRule>& rules);
  /// From the text of WebSnapse's JSON.
  static System from_json(std::string_view text);

  const std::vector<std::string>& names() const;
  const std::vector<NeuronKind>& kinds() const;
  /// The names of the output neurons, in the order of the results' columns for them.
  std::vector<std::string> outputs() const;

 private:
  friend struct kernsmith::detail::Internals;
  const detail::Tables& state() const { return *tables_; }

  explicit System(std::shared_ptr<const detail::Tables> tables) : tables_(std::move(tables)) {}

  std::shared_ptr<const detail::Tables> tables_;
};

/// From WebSnapse's JSON, or from three text tables.
System load(const std::string& path);
System load(const std::string& configuration, const std::string& matrix, const std::string& rules);

struct RunOptions {
  std::int64_t runs = 1;
  /// In each run.
  std::int64_t max_steps = 1000;
  /// A choice among rules depends only on the seed, the run's number, the step and the neuron.
  std::uint64_t seed = 0;
  std::int64_t max_spikes = INT32_MAX;
  bool keep_history = false;
  bool keep_trains = false;
  /// By default the best.
  std::optional<Device> device = {};
  /// In steps, of `max_steps`.
  Progress progress = {};
};

enum class Ending : std::int32_t { Halted, MaxSteps, MaxSpikes };

/// All are int32 but `totals`. An input's count is the steps that are left of its train, and an output's is what it got
/// in the last step.
struct Runs {
  Array endings;  ///< (runs,), each an Ending.
  Array steps;    ///< (runs,)
  /// (runs, neurons) at the end. With MaxSpikes, a neuron that went past the limit has -1.
  Array spikes;
  Array totals;  ///< (runs, outputs) of int64: the spikes that each got.
  /// (runs, outputs): the steps between the first two in which each got any, or -1. That is the generated number.
  Array intervals;
  /// (runs, most steps + 1, neurons); a run that has ended repeats its last.
  std::optional<Array> history;
  /// (runs, most steps, outputs)
  std::optional<Array> trains;
};

/// Where several rules apply, each is as likely. Warns if a run ends at the limit on spikes.
Runs run(const System& system, const RunOptions& options = {});

struct ExploreOptions {
  std::int64_t max_states = 10'000'000;
  /// A step that would put more into a neuron is not followed.
  std::int64_t max_spikes = INT32_MAX;
  std::int64_t max_steps = 100'000;
  /// One for each choice of rules in each configuration.
  std::int64_t max_transitions = 10'000'000'000;
  bool keep_transitions = false;
  /// By default the best.
  std::optional<Device> device = {};
  /// In configurations, of `max_states`.
  Progress progress = {};
};

/// In the order of a breadth-first search, in which the first neuron's choice varies fastest. Arrays are int32.
struct Exploration {
  Array spikes;   ///< (configurations, neurons), with 0 for outputs.
  Array waits;    ///< The same shape: in how many steps each closed neuron fires, and 0 for an open one.
  Array halts;    ///< A bool for each.
  Array parents;  ///< The one before each on a shortest way from the start, which has -1.
  /// (transitions, 2 + outputs): from, to, and what each output gets. A step that a limit cut off goes to -1.
  std::optional<Array> transitions;
  std::int64_t transition_count = 0;
  /// The most steps that a shortest way has.
  std::int64_t depth = 0;
  /// Those that were reached, of "max_states", "max_spikes", "max_steps" and "max_transitions". With none it is whole.
  std::vector<std::string> limits = {};
};

/// Warns if it reaches a limit.
Exploration explore(const System& system, const ExploreOptions& options = {});

/// In Graphviz's language. It needs the transitions.
std::string dot(const System& system, const Exploration& exploration);

}  // namespace kernsmith::snp

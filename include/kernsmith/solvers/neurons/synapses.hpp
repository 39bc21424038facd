#pragma once

#include <kernsmith/internals.hpp>
#include <kernsmith/solvers/neurons/group.hpp>

namespace kernsmith::neurons {

namespace detail {
struct SynapsesState;
}

struct SynapseOptions {
  /// Parameters such as "w : volt", and subexpressions.
  std::string model = {};
  /// What a spike does when it arrives, such as "v += w".
  std::string on_pre = {};
  /// What new synapses get as their variable `delay`. It is rounded to whole steps.
  Quantity delay = {};
  Constants constants = {};
  std::string name = "synapses";
};

/// Which pairs of a source `i` and a target `j` get a synapse. Each member is a formula.
struct ConnectionRule {
  std::string condition = {};
  std::string p = {};  ///< The probability of each.
  /// The one target of each source, in place of all.
  std::string j = {};
};

/// Up to 2^31 - 1 synapses, in the order in which they were made.
class Synapses : public Variables {
 public:
  Synapses(const Group& source, const Group& target, const SynapseOptions& options);

  /// Each adds to those that there are.
  void connect(const ConnectionRule& rule = {}) const;
  void connect(const std::vector<std::int64_t>& sources, const std::vector<std::int64_t>& targets) const;

  const Group& source() const;
  const Group& target() const;
  /// The cells of each synapse, by their numbers in those.
  std::vector<std::int64_t> sources() const;
  std::vector<std::int64_t> targets() const;

 private:
  friend struct kernsmith::detail::Internals;
  std::shared_ptr<detail::SynapsesState> state() const;
};

}  // namespace kernsmith::neurons

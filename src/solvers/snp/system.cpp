#include <map>
#include <set>
#include <unordered_map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/snp/rule_text.hpp"
#include "solvers/snp/tables.hpp"

namespace kernsmith::snp {
namespace {

using detail::check_range;
using detail::most_spikes;
using detail::Pair;
using detail::Tables;

constexpr std::int64_t most_neurons = 1 << 24;

std::int32_t narrowed(std::size_t count) {
  if (count > INT32_MAX) throw ArgumentError("the system has 2^31 or more rules, synapses or input steps");
  return static_cast<std::int32_t>(count);
}

// Adds neurons to the tables, each followed by its rules.
class Builder {
 public:
  explicit Builder(std::size_t neurons) {
    check_range("the number of neurons", std::int64_t(neurons), 1, most_neurons);
  }

  void add_neuron(const std::string& name, NeuronKind kind, std::int64_t spikes,
                  const std::vector<std::int64_t>& train) {
    check_range("the number of spikes", spikes, 0, most_spikes);
    for (const std::int64_t each : train) {
      check_range("a step of the train", each, 0, most_spikes);
      tables_.trains.push_back(static_cast<std::int32_t>(each));
    }
    tables_.names.push_back(name), tables_.kinds.push_back(kind);
    tables_.start.push_back(kind == NeuronKind::Input ? narrowed(train.size()) : static_cast<std::int32_t>(spikes));
    tables_.neurons.push_back({narrowed(tables_.rules.size()), 0,
                               kind == NeuronKind::Input ? narrowed(tables_.trains.size()) : -1,
                               kind == NeuronKind::Output ? tables_.outputs++ : -1});
    senders_.clear(), fans_.clear();
    longest_delay_ = 0;
  }

  /// Their first and their count.
  Pair add_synapses(const std::vector<Pair>& synapses) {
    std::vector<std::int32_t> key;
    for (const Pair& each : synapses) key.insert(key.end(), {each.first, each.second});
    const auto [found, is_new] = fans_.emplace(key, narrowed(tables_.synapses.size()));
    if (is_new) tables_.synapses.insert(tables_.synapses.end(), synapses.begin(), synapses.end());
    return {found->second, narrowed(synapses.size())};
  }

  void add_rule(const detail::Rule& rule, Pair synapses) {
    detail::NeuronRecord& neuron = tables_.neurons.back();
    const bool sends = rule.produced > 0 && synapses.second > 0;
    const auto sent = sends ? std::pair(rule.produced, synapses.first) : std::pair(std::int64_t{0}, 0);
    const std::int32_t like = senders_.emplace(sent, neuron.rule_count++).first->second;
    longest_delay_ = std::max(longest_delay_, rule.delay);
    if (longest_delay_ * neuron.rule_count > INT32_MAX)
      throw ArgumentError("the longest delay times the neuron's number of rules must be below 2^31");
    tables_.has_delays |= rule.delay > 0;
    tables_.rules.push_back({narrowed(tables_.terms.size()), narrowed(rule.guard.size()),
                             static_cast<std::int32_t>(rule.consumed), static_cast<std::int32_t>(rule.produced),
                             static_cast<std::int32_t>(rule.delay), synapses.first, sends ? synapses.second : 0, like});
    for (const detail::Progression& each : rule.guard)
      tables_.terms.push_back({static_cast<std::int32_t>(each.first), static_cast<std::int32_t>(each.period)});
  }

  std::shared_ptr<const Tables> finish() {
    tables_.start.resize(tables_.width());
    return std::make_shared<const Tables>(std::move(tables_));
  }

 private:
  Tables tables_;
  std::map<std::pair<std::int64_t, std::int32_t>, std::int32_t> senders_;
  std::map<std::vector<std::int32_t>, std::int32_t> fans_;
  std::int64_t longest_delay_ = 0;
};

// Puts `place()` before the message of what `work` throws.
template <class Place, class Work>
void within(const Place& place, const Work& work) {
  try {
    work();
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("{}: {}", place(), error.what());
  }
}

std::string shown(std::string_view text) { return "'" + printable(text.substr(0, 80)) + "'"; }

std::vector<std::vector<Pair>> outgoing(const std::vector<Neuron>& neurons, const std::vector<Synapse>& synapses) {
  std::unordered_map<std::string_view, std::int32_t> numbers;
  for (const Neuron& neuron : neurons) {
    if (!numbers.emplace(neuron.name, narrowed(numbers.size())).second)
      fail<ArgumentError>("two neurons are named {}", shown(neuron.name));
  }
  std::vector<std::vector<Pair>> fans(neurons.size());
  std::set<std::pair<std::int32_t, std::int32_t>> seen;
  for (const Synapse& synapse : synapses) {
    within([&] { return fmt::format("the synapse from {} to {}", shown(synapse.from), shown(synapse.to)); },
           [&] {
             for (const std::string* name : {&synapse.from, &synapse.to}) {
               if (!numbers.contains(*name)) fail<ArgumentError>("there is no neuron {}", shown(*name));
             }
             const std::int32_t from = numbers.at(synapse.from), to = numbers.at(synapse.to);
             if (neurons[from].kind == NeuronKind::Output) throw ArgumentError("an output sends nothing");
             if (neurons[to].kind == NeuronKind::Input) throw ArgumentError("an input receives nothing");
             if (!seen.emplace(from, to).second) throw ArgumentError("it is there twice; give it a weight instead");
             check_range("the weight", synapse.weight, 0, most_spikes);
             fans[from].push_back({to, static_cast<std::int32_t>(synapse.weight)});
           });
  }
  return fans;
}

void add_whole_neuron(Builder& builder, const Neuron& neuron, const std::vector<Pair>& fan) {
  if (neuron.kind != NeuronKind::Regular && (!neuron.rules.empty() || neuron.spikes != 0))
    throw ArgumentError("an input or an output has no rules and no spikes");
  if (neuron.kind != NeuronKind::Input && !neuron.train.empty()) throw ArgumentError("only an input has a train");
  builder.add_neuron(neuron.name, neuron.kind, neuron.spikes, neuron.train);
  const Pair synapses = builder.add_synapses(fan);
  // An input counts down the steps of its train.
  if (neuron.kind == NeuronKind::Input) builder.add_rule({{{1, 1}}, 1, 1, 0}, synapses);
  for (const std::string& rule : neuron.rules)
    within([&] { return "the rule " + shown(rule); }, [&] { builder.add_rule(detail::parse_rule(rule), synapses); });
}

void add_matrix_rule(Builder& builder, const MatrixRule& rule, const std::vector<std::int64_t>& row) {
  const std::int64_t own = row[rule.neuron - 1];
  if (own >= 0 || own < -most_spikes)
    fail<ArgumentError>("its row has {} for its own neuron, {}; expected minus what it consumes", own, rule.neuron);
  check_range("the delay", rule.delay, 0, most_spikes);
  std::vector<Pair> fan;
  for (std::int32_t target = 0; target < std::ssize(row); ++target) {
    if (target == rule.neuron - 1 || row[target] == 0) continue;
    check_range(fmt::format("what it sends to neuron {}", target + 1), row[target], 0, most_spikes);
    fan.push_back({target, static_cast<std::int32_t>(row[target])});
  }
  within([&] { return "the guard " + shown(rule.guard); },
         [&] { builder.add_rule({detail::parse_guard(rule.guard), -own, 1, rule.delay}, builder.add_synapses(fan)); });
}

}  // namespace

System::System(const std::vector<Neuron>& neurons, const std::vector<Synapse>& synapses) {
  Builder builder(neurons.size());
  const std::vector<std::vector<Pair>> fans = outgoing(neurons, synapses);
  for (std::size_t i = 0; i < neurons.size(); ++i)
    within([&] { return "neuron " + shown(neurons[i].name); }, [&] { add_whole_neuron(builder, neurons[i], fans[i]); });
  tables_ = builder.finish();
}

System System::from_matrix(const std::vector<std::int64_t>& configuration,
                           const std::vector<std::vector<std::int64_t>>& matrix, const std::vector<MatrixRule>& rules) {
  Builder builder(configuration.size());
  if (matrix.size() != rules.size())
    fail<ArgumentError>("the matrix has {}, and there are {}", format_count(matrix.size(), "row"),
                        format_count(rules.size(), "rule"));
  std::vector<std::vector<std::size_t>> rules_of(configuration.size());
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (matrix[i].size() != configuration.size()) {
      fail<ArgumentError>("row {} of the matrix has {}, and the configuration {}", i + 1,
                          format_count(matrix[i].size(), "number"), configuration.size());
    }
    check_range(fmt::format("rule {}: the neuron", i + 1), rules[i].neuron, 1, std::ssize(configuration));
    rules_of[rules[i].neuron - 1].push_back(i);
  }
  for (std::size_t neuron = 0; neuron < configuration.size(); ++neuron) {
    const std::string name = std::to_string(neuron + 1);
    within([&] { return "neuron " + name; },
           [&] { builder.add_neuron(name, NeuronKind::Regular, configuration[neuron], {}); });
    for (const std::size_t i : rules_of[neuron])
      within([&] { return fmt::format("rule {}", i + 1); }, [&] { add_matrix_rule(builder, rules[i], matrix[i]); });
  }
  return System(builder.finish());
}

const std::vector<std::string>& System::names() const { return tables_->names; }

const std::vector<NeuronKind>& System::kinds() const { return tables_->kinds; }

std::vector<std::string> System::outputs() const {
  std::vector<std::string> found;
  for (std::size_t i = 0; i < names().size(); ++i) {
    if (kinds()[i] == NeuronKind::Output) found.push_back(names()[i]);
  }
  return found;
}

}  // namespace kernsmith::snp

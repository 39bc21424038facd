#include <kernsmith/solvers/snp.hpp>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::snp {
namespace {

std::string dot_text(std::string_view text) {
  return replace_all(replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\""), "&", "&amp;");
}

void add_nodes(std::string& dot, const System& system, const Exploration& exploration) {
  const std::vector<int> spikes = exploration.spikes.to_vector<int>(), waits = exploration.waits.to_vector<int>();
  const std::vector<bool> halts = exploration.halts.to_vector<bool>();
  const std::size_t size = system.names().size();
  for (std::size_t state = 0; state < halts.size(); ++state) {
    std::vector<std::string> cells;
    for (std::size_t i = 0, at = state * size; i < size; ++i, ++at) {
      if (system.kinds()[i] == NeuronKind::Output) continue;
      cells.push_back(std::to_string(spikes[at]) + (waits[at] > 0 ? fmt::format("/{}", waits[at]) : ""));
    }
    dot += fmt::format("  {} [label=\"{}\"{}{}];\n", state, join(cells, " "), state == 0 ? ", style=bold" : "",
                       halts[state] ? ", peripheries=2" : "");
  }
}

// Choices that lead to the same place with the same output share an arrow.
void add_arrows(std::string& dot, const System& system, const std::vector<int>& transitions) {
  const std::vector<std::string> outputs = system.outputs();
  std::set<std::string> drawn;
  for (std::size_t at = 0; at < transitions.size(); at += 2 + outputs.size()) {
    if (at > 0 && transitions[at] != transitions[at - 2 - outputs.size()]) drawn.clear();
    std::vector<std::string> sent;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (const int spikes = transitions[at + 2 + i]; spikes > 0)
        sent.push_back(fmt::format("{}: {}", dot_text(outputs[i]), spikes));
    }
    const std::string arrow = fmt::format("  {} -> {}{};\n", transitions[at],
                                          transitions[at + 1] < 0 ? "limit" : std::to_string(transitions[at + 1]),
                                          sent.empty() ? "" : " [label=\"" + join(sent, ", ") + "\"]");
    if (drawn.insert(arrow).second) dot += arrow;
  }
}

}  // namespace

std::string dot(const System& system, const Exploration& exploration) {
  if (!exploration.transitions)
    throw ArgumentError("snp: a graph needs the transitions; explore with keep_transitions");
  if (exploration.spikes.shape()[1] != std::ssize(system.names()) ||
      exploration.transitions->shape()[1] != 2 + std::ssize(system.outputs()))
    throw ArgumentError("snp: the exploration is of another system");
  std::vector<std::string> names;
  for (std::size_t i = 0; i < system.names().size(); ++i) {
    if (system.kinds()[i] != NeuronKind::Output) names.push_back(dot_text(system.names()[i]));
  }
  std::string dot =
      fmt::format("digraph configurations {{\n  label=\"spikes in {}{}\";\n  node [shape=box];\n", join(names, " "),
                  exploration.limits.empty() ? "" : "\\ncut short by " + join(exploration.limits, " and "));
  add_nodes(dot, system, exploration);
  add_arrows(dot, system, exploration.transitions->to_vector<int>());
  return dot + "}\n";
}

}  // namespace kernsmith::snp

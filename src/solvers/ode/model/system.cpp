#include "solvers/ode/model/system.hpp"

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::ode {

std::size_t System::add_named_variable(const std::string& name, const std::string& kind) {
  const std::size_t position = add_variable(name);
  entries.push_back({name, kind, variables[position].self, position, graph.constant(1)});
  return position;
}

void System::sum_reactions() {
  for (const Reaction& reaction : reactions) {
    for (const Change& change : reaction.changes) {
      Variable& variable = variables[change.variable];
      variable.rate = variable.rate ? variable.rate + change.value * reaction.rate : change.value * reaction.rate;
      variable.is_reacting = true;
    }
  }
}

void System::select_what_changes() {
  std::set<std::size_t> assigned;
  for (const Event& event : events) {
    for (const Change& change : event.assignments) assigned.insert(change.variable);
  }
  for (const Entry& each : entries) {
    if (each.kind != "species" && each.variable &&
        (variables[*each.variable].rate || assigned.contains(*each.variable)))
      default_selection.push_back(each.name);
  }
}

const Entry& System::entry(const std::string& name) const {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  if (found != entries.end()) return *found;
  std::vector<std::string> names;
  for (const Entry& each : entries) {
    if (names.size() < 40 && (each.name[0] == '[') == name.starts_with('[')) names.push_back(printable(each.name));
  }
  if (names.empty() && name.starts_with('['))
    fail<ArgumentError>("the model has no concentrations, so leave out the brackets of '{:.60}'", printable(name));
  fail<ArgumentError>("the model has no '{:.60}'; it has {}{}", printable(name), join(names, ", "),
                      names.size() == 40 ? ", ..." : "");
}

}  // namespace kernsmith::ode

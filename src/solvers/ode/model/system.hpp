#pragma once

#include <map>
#include <optional>

#include "formula/graph.hpp"

namespace kernsmith::ode {

using formula::Op;
using formula::Term;
using formula::Terms;

/// It has a rule, or else a start. With neither it has no value, unless a sweep gives it one.
struct Variable {
  Term self;
  Term start = {};  ///< In the time and the other variables, as they are at the start.
  Term rule = {};   ///< What it equals at every time.
  Term rate = {};
  Term volume = {};  ///< For the amount of a species that is meant as a concentration.
  /// Its rate is what the reactions do to it.
  bool is_reacting = false;
};

/// What a user can name.
struct Entry {
  std::string name;
  std::string kind;
  Term reading;
  /// Setting it to x starts this variable at x times the factor.
  std::optional<std::size_t> variable = {};
  Term factor = {};
};

struct Change {
  std::size_t variable;
  Term value;
  /// In an event, what the value is multiplied by at the moment when it is assigned.
  Term factor = {};
};

struct Reaction {
  Term rate;
  bool is_reversible = false;
  std::vector<Change> changes = {};  ///< By each turn of it.
};

struct Event {
  Term trigger;
  std::vector<Change> assignments = {};
  /// Concentrations with their volumes. They follow a jump of the volume, so that the amount stays.
  std::vector<Change> diluted = {};
  Term priority = {};
  bool is_true_before_start = true;
  /// It still happens if another event undoes its trigger first.
  bool is_persistent = true;
  bool takes_values_when_triggered = true;
  /// It ends the run.
  bool is_constraint = false;
};

/// A model, whichever language it came in. Its terms may mention variables that have rules.
struct System {
  formula::Graph graph;
  Term time = graph.variable("time");
  std::vector<Variable> variables;
  std::vector<Entry> entries;
  std::vector<Reaction> reactions;
  std::vector<Event> events;
  Terms noises;  ///< White, and only in rates.
  std::vector<std::string> default_selection;

  /// CUDA source that gives the rates, for the variables that have one, from those that have none.
  std::string source;

  /// Returns its position.
  std::size_t add_variable(const std::string& name) {
    variables.push_back({graph.variable(name)});
    return variables.size() - 1;
  }
  /// The same, with an entry that reads and sets it.
  std::size_t add_named_variable(const std::string& name, const std::string& kind);
  /// Gives the variables of `reactions` their rates.
  void sum_reactions();
  /// Appends the entries whose variables have a rate of their own, or are set by events.
  void select_what_changes();
  /// Throws ArgumentError, with the names that there are.
  const Entry& entry(const std::string& name) const;
};

/// Each fills an empty system, and throws ArgumentError or UnsupportedError.
void read_equations(std::string_view text, System& system);
void read_cuda(const std::string& text, System& system);
void read_sbml(const std::string& text, System& system);

}  // namespace kernsmith::ode

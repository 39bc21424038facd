#pragma once

#include <kernsmith/solvers/ode/options.hpp>

#include "formula/rewrite.hpp"
#include "solvers/ode/model/system.hpp"

namespace kernsmith::ode {

constexpr std::size_t max_states = 1000;

/// All that a kernel depends on, apart from the model and the device.
struct Request {
  std::vector<std::string> inputs;
  std::vector<std::string> selection;
  Method method;  ///< Auto only if that is what it stays.
  DType dtype;
  bool scales_atol;  ///< By the initial values.

  auto operator<=>(const Request&) const = default;
};

/// One way in which counts change, with its rate.
struct Channel {
  Term rate;
  std::vector<std::pair<Term, Term>> changes;
};

/// An event, in the variables of a problem.
struct Happening {
  const Event* event;
  Term trigger;
  Term priority;
  Terms values;   ///< What it assigns.
  Terms held;     ///< A variable for each of those, once they are worked out.
  Terms targets;  ///< What changes,
  Terms results;  ///< and what that becomes, in terms of `held`.
};

/// A model for one request, with its rules and constants put in. Its terms mention only the time, `states` and `kept`.
struct Problem {
  Term time;
  Terms inputs;
  Terms states;
  /// The variables without a rate that differ between runs, or that events set.
  Terms kept;
  /// Of `states` and then of `kept`, in the time and `inputs`.
  Terms starts;
  Terms rates;   ///< They may also mention `noises`.
  Terms floors;  ///< What atol is multiplied by, for each state.
  Terms readings;
  Terms noises;
  std::vector<Channel> channels;  ///< For the methods with noise.
  std::vector<Happening> happenings;
  /// Comparisons and roundings, whose jumps no step may pass: those in the time alone, and those in the states.
  Terms clocks;
  Terms roots;
  /// What a hand-written right-hand side gets as its parameters.
  Terms arguments;

  /// Throws ArgumentError for what cannot be set or selected, or has no value.
  Problem(System& system, const Request& request);

  Terms time_and_states() const;
};

/// The value of every variable at time 0; it mentions those that have none.
formula::Bindings default_values(System& system);

/// The variables that change as time passes, or by events.
Terms changing_variables(const System& system);

/// Each variable that has a rule, in terms of those that have none.
formula::Bindings resolved_rules(const System& system);

}  // namespace kernsmith::ode

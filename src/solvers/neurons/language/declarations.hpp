#pragma once

#include "solvers/neurons/language/units.hpp"

namespace kernsmith::neurons {

/// One of a model's equations.
struct Declaration {
  enum Kind { Differential, Subexpression, Parameter };
  enum Type { Real, Integer, Boolean };

  std::string name;
  Kind kind = Parameter;
  Dimension dimension = {};
  Type type = Real;
  std::string formula = {};
  bool unless_refractory = false;
  bool is_constant = false;
  bool is_shared = false;
  bool is_held = false;  ///< Constant over dt.

  /// Whether each member stores a value of it.
  bool has_column() const { return kind == Subexpression ? is_held : !is_shared; }
};

/// Checks all but the formulas. An equation may take several lines, and ends with its unit and flags.
std::vector<Declaration> read_declarations(std::string_view text);

}  // namespace kernsmith::neurons

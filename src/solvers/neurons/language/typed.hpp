#pragma once

#include <optional>

#include "formula/terms.hpp"
#include "solvers/neurons/language/units.hpp"

namespace kernsmith::neurons {

using formula::Op;
using formula::Term;
using formula::Terms;

/// A formula with its unit.
struct Typed {
  Term term;
  Dimension dimension = {};
  bool is_truth = false;

  /// A plain 0 has any unit.
  bool fits(const Dimension& wanted) const {
    return is_same(dimension, wanted) || (term.is(0) && is_same(dimension, {}));
  }
  /// These throw ArgumentError, in which it is called `what`.
  Term as(const Dimension& wanted, std::string_view what) const;
  Term as_truth(std::string_view what) const;
};

/// What names mean, before the units do.
struct Words {
  formula::Graph& graph;
  std::function<std::optional<Typed>(const std::string&)> name;
  /// A new random number, normal or uniform. Without it there are none.
  std::function<Term(bool is_normal)> random = {};
};

/// Checks the units. Throws ArgumentError with the place of the mistake in `text`, which is what was parsed.
Typed typed_of(const formula::Expression& expression, std::string_view text, const Words& words);
Typed typed_of(std::string_view text, const Words& words);

Quantity quantity_of(std::string_view text, const Constants& constants);

}  // namespace kernsmith::neurons

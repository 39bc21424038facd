#pragma once

#include <functional>

#include "formula/expression.hpp"
#include "formula/graph.hpp"

namespace kernsmith::formula {

/// What the words of a formula stand for. Each returns no term for a word that it does not know.
struct Vocabulary {
  std::function<Term(const std::string&)> name;
  /// It is asked before the functions of mathematics.
  std::function<Term(const std::string&, const Terms&)> call = {};
};

/// A formula in numbers as a term. `text` is what was parsed. Throws ArgumentError with the place of the mistake.
Term term_of(const Expression& expression, std::string_view text, Graph& graph, const Vocabulary& vocabulary);

/// A function or operator by NumPy's name for it; no term if none has this name and takes so many operands.
Term call_named(std::string_view name, const Terms& operands);

/// Of an expression that is a Number. Throws ArgumentError if it is imaginary or beyond float64.
double number_of(const Expression& expression, std::string_view text);

/// Throws ArgumentError unless `text` is exactly one statement.
Expression parse_one(std::string_view text);

bool is_identifier(std::string_view text);

}  // namespace kernsmith::formula

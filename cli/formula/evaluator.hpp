#pragma once

#include "formula/expression.hpp"
#include "term.hpp"

namespace kernsmith::cli {

/// Works a formula out with the array library. Its errors point at their place in the formula.
class Evaluator {
 public:
  /// Throws ArgumentError if `formula` does not parse.
  Evaluator(std::string formula, const Device& device, std::uint64_t seed);

  /// Whether the formula has this name anywhere.
  bool mentions(const std::string& name) const;
  void give(const std::string& name, Operand value) { variables_[name] = {std::move(value)}; }

  /// The value of the last statement.
  Array run();

 private:
  Term evaluate(const formula::Expression& expression);
  Term evaluate_unchecked(const formula::Expression& expression);
  Term assign(const formula::Expression& assignment);
  std::vector<Index> indices_of(const formula::Expression& subscript);

  std::string formula_;
  std::vector<formula::Expression> statements_;
  Device device_;
  Random random_;
  std::map<std::string, Term> variables_;
  std::optional<std::size_t> failed_at_;
};

/// A number as a formula writes it, without a sign. Throws ArgumentError if it is too large.
Operand parse_number(const std::string& text);

}  // namespace kernsmith::cli

#pragma once

#include <functional>
#include <span>

#include "formula/expression.hpp"

namespace kernsmith::formula {

/// A formula in plain numbers, for the host: arithmetic, `pi`, and the common functions.
class ScalarFormula {
 public:
  /// `position` tells where the value of a name, or of one such as "x[2]", will be found. It throws for an unknown
  /// name, and so does this, with ArgumentError, for anything that is not a formula in numbers.
  ScalarFormula(std::string_view text, const std::function<std::size_t(const std::string&)>& position);

  double operator()(std::span<const double> values) const { return evaluate(root_, values); }

  /// The positions that it reads.
  const std::vector<std::size_t>& inputs() const { return inputs_; }

 private:
  struct Node {
    double number = 0;
    std::ptrdiff_t position = -1;
    double (*one)(double) = nullptr;
    double (*two)(double, double) = nullptr;  ///< Folds all operands.
    std::vector<Node> operands = {};
  };

  Node resolve(const Expression& expression, std::string_view text,
               const std::function<std::size_t(const std::string&)>& position);
  static double evaluate(const Node& node, std::span<const double> values);

  std::vector<std::size_t> inputs_;
  Node root_;
};

}  // namespace kernsmith::formula

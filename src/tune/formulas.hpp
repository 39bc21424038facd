#pragma once

#include <kernsmith/tuner.hpp>

#include "formula/expression.hpp"

namespace kernsmith::detail {

/// Where a formula's names are looked up, in this order.
using Scope = std::initializer_list<const Values*>;

/// One or several formulas with commas between them, on single numbers and with Python's rules.
class Formula {
 public:
  /// `role` is what messages call it. Throws ArgumentError, as do the others.
  Formula(std::string role, std::string text);

  /// Whether all its names are in `scope`.
  bool can_use(Scope scope) const;
  /// Names the first that is not.
  void check_names(Scope scope) const;

  bool holds(Scope scope) const;
  /// At most `most` whole numbers, none negative.
  Shape counts(Scope scope, std::size_t most) const;

 private:
  using Term = std::variant<double, std::string>;

  const formula::Expression* unknown_name(const formula::Expression& part, Scope scope) const;
  Term evaluate(const formula::Expression& part, Scope scope) const;
  double number(const formula::Expression& part, Scope scope) const;
  double operate(const formula::Expression& part, Scope scope) const;
  double call(const formula::Expression& part, Scope scope) const;
  [[noreturn]] void refuse(const formula::Expression& part, std::string_view message) const;

  std::string role_;
  std::string text_;
  formula::Expression list_;
};

/// A launch of one candidate.
struct LaunchSizes {
  Geometry geometry;
  std::map<std::string, std::size_t> locals;
};

/// The formulas of a Tunable.
class LaunchFormulas {
 public:
  explicit LaunchFormulas(const Tunable& tunable);

  void check_names(Scope scope) const;
  LaunchSizes evaluate(Scope scope) const;

 private:
  Formula threads_, grid_, block_, shared_;
  std::map<std::string, Formula> locals_;
};

/// The arguments, with the counts of `__local` parameters as `sizes` has them.
std::vector<Argument> with_locals(std::span<const Argument> arguments, const Kernel& kernel, const LaunchSizes& sizes);

}  // namespace kernsmith::detail

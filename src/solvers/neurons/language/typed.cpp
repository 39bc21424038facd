#include "solvers/neurons/language/typed.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::neurons {
namespace {

using formula::Expression;

bool is_among(std::string_view word, std::string_view words) { return std::ranges::count(split(words, " "), word) > 0; }

// Throws the reason without its place.
Dimension shared_dimension(const std::vector<Typed>& operands, std::size_t first = 0) {
  Dimension dimension = operands[first].dimension;
  for (std::size_t i = first; i < operands.size(); ++i) {
    if (!operands[i].term.is(0)) dimension = operands[i].dimension;
  }
  for (std::size_t i = first; i < operands.size(); ++i) {
    if (!operands[i].fits(dimension))
      fail<ArgumentError>("the units do not agree: {} and {}", describe(operands[i].dimension), describe(dimension));
  }
  return dimension;
}

Typed typed_call(std::string_view name, Term result, const std::vector<Typed>& operands) {
  const Dimension& first = operands[0].dimension;
  if (name == "multiply" || name == "divide")
    return {result, combine(first, operands[1].dimension, name == "divide" ? -1 : 1)};
  if (name == "sqrt") return {result, combine({}, first, 0.5)};
  if (name == "sign") return {result};
  if (name == "where") return {result, shared_dimension(operands, 1)};
  if (is_among(name, "add subtract negative abs min max clip remainder")) return {result, shared_dimension(operands)};
  if (is_among(name, "less less_equal greater greater_equal equal not_equal floor_divide atan2 arctan2"))
    return shared_dimension(operands), Typed{result, {}, name != "floor_divide" && !name.ends_with("tan2")};
  if (name == "pow" && !is_same(first, {})) {
    if (!operands[1].term.is_constant())
      fail<ArgumentError>("the power of a {} must be a plain number", describe(first));
    return {result, combine({}, first, operands[1].as({}, "a power").value())};
  }
  for (const Typed& operand : operands) operand.as({}, fmt::format("the argument of {}", name));
  return {result, {}, name.starts_with("logical_")};
}

std::optional<Typed> built_in_name(const std::string& name, formula::Graph& graph) {
  if (const auto unit = units().find(name); unit != units().end())
    return Typed{graph.constant(unit->second.value), unit->second.dimension};
  if (name == "True" || name == "False") return Typed{graph.constant(name == "True"), {}, true};
  if (name != "pi" && name != "e" && name != "inf") return {};
  return Typed{graph.constant(name == "pi" ? std::numbers::pi : name == "e" ? std::numbers::e : INFINITY)};
}

// One part of a formula, whose operands are known.
Typed typed_part(const Expression& expression, const std::vector<Typed>& operands, const Words& words) {
  const std::string& word = expression.text;
  if (expression.kind == Expression::Kind::Name) {
    if (const auto known = words.name(word)) return *known;
    if (const auto known = built_in_name(word, words.graph)) return *known;
    fail<ArgumentError>("{:.60} is no variable, constant or unit; in Python, constants come from `namespace`", word);
  }
  if (operands.empty() && (word == "rand" || word == "randn")) {
    if (!words.random)
      fail<ArgumentError>("{}() cannot stand here; use xi, or a subexpression that is (constant over dt)", word);
    return {words.random(word == "randn")};
  }
  if (word == "timestep" && operands.size() == 2) {
    const Term time = operands[0].as(time_dimension, "a time"), dt = operands[1].as(time_dimension, "a step");
    return {apply(Op::Trunc, (time + 1e-3 * dt) / dt)};
  }
  Terms terms;
  for (const Typed& operand : operands) terms.push_back(operand.term);
  if (const Term result = formula::call_named(word, terms)) return typed_call(word, result, operands);
  if (expression.kind == Expression::Kind::Operator)
    fail<ArgumentError>("this operator is not for numbers; write and, or, not");
  fail<ArgumentError>("there is no function {:.60} of {}", word, format_count(operands.size(), "argument"));
}

}  // namespace

Term Typed::as(const Dimension& wanted, std::string_view what) const {
  if (!fits(wanted)) require_dimension(dimension, wanted, what);
  return term;
}

Term Typed::as_truth(std::string_view what) const {
  if (!is_truth) fail<ArgumentError>("{} must be a condition, such as v > 1", what);
  return term;
}

Typed typed_of(const Expression& expression, std::string_view text, const Words& words) {
  using Kind = Expression::Kind;
  if (expression.kind != Kind::Name && expression.kind != Kind::Operator && expression.kind != Kind::Call)
    return {formula::term_of(expression, text, words.graph, {})};
  std::vector<Typed> operands;
  operands.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) operands.push_back(typed_of(operand, text, words));
  try {
    return typed_part(expression, operands, words);
  } catch (const ArgumentError& error) {
    // One in a subexpression has its place already.
    if (std::string_view(error.what()).find('\n') != std::string_view::npos) throw;
    throw ArgumentError(formula::point_at(text, expression.offset, error.what()));
  }
}

Typed typed_of(std::string_view text, const Words& words) {
  return typed_of(formula::parse_one(trim(text)), trim(text), words);
}

Quantity quantity_of(std::string_view text, const Constants& constants) {
  formula::Graph graph;
  const Typed typed = typed_of(text, {graph, [&](const std::string& name) -> std::optional<Typed> {
                                        const auto found = constants.find(name);
                                        if (found == constants.end()) return {};
                                        return Typed{graph.constant(found->second.value), found->second.dimension};
                                      }});
  return {typed.term.value(), typed.dimension};
}

Quantity::Quantity(const std::string& formula) : Quantity(quantity_of(formula, {})) {}

}  // namespace kernsmith::neurons

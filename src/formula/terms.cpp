#include "formula/terms.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/errors.hpp"

namespace kernsmith::formula {
namespace {

Term composed_of_one(std::string_view name, Term x) {
  const Term zero = x.graph().constant(0);
  if (name == "ln") return apply(Op::Log, x);
  if (name == "log10") return apply(Op::Log, x) / std::numbers::ln10;
  if (name == "log2") return apply(Op::Log, x) / std::numbers::ln2;
  if (name == "sign") return apply(Op::Less, zero, x) - apply(Op::Less, x, zero);
  if (name == "int") return apply(Op::Trunc, x);
  if (name == "factorial") return apply(Op::Gamma, x + 1);
  return name.starts_with("arc") ? call_named("a" + std::string(name.substr(3)), {x}) : Term();
}

Term composed_of_two(std::string_view name, Term a, Term b) {
  if (name == "greater") return apply(Op::Less, b, a);
  if (name == "greater_equal") return apply(Op::LessEqual, b, a);
  if (name == "not_equal") return apply(Op::Not, apply(Op::Equal, a, b));
  if (name == "floor_divide") return apply(Op::Floor, a / b);
  if (name == "remainder") return a - b * apply(Op::Floor, a / b);
  return name == "arctan2" ? apply(Op::Atan2, a, b) : Term();
}

Term constant_named(std::string_view name, Graph& graph) {
  if (name == "pi") return graph.constant(std::numbers::pi);
  if (name == "inf") return graph.constant(INFINITY);
  return name == "True" || name == "False" ? graph.constant(name == "True") : Term();
}

}  // namespace

Term call_named(std::string_view name, const Terms& operands) {
  const std::size_t count = operands.size();
  if (const auto op = operation_named(name)) {
    if ((op == Op::Min || op == Op::Max) && count > 0) {
      Term result = operands[0];
      for (std::size_t i = 1; i < count; ++i) result = apply(*op, result, operands[i]);
      return result;
    }
    if (std::cmp_not_equal(count, operation_of(*op).arity)) return {};
    return apply(*op, operands[0], count > 1 ? operands[1] : Term(), count > 2 ? operands[2] : Term());
  }
  if (count == 3 && name == "clip") return apply(Op::Min, apply(Op::Max, operands[0], operands[1]), operands[2]);
  return count == 1   ? composed_of_one(name, operands[0])
         : count == 2 ? composed_of_two(name, operands[0], operands[1])
                      : Term();
}

double number_of(const Expression& expression, std::string_view text) {
  const std::string& word = expression.text;
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size())
    throw ArgumentError(point_at(text, expression.offset, "this is not a real number that float64 can hold"));
  return number;
}

Term term_of(const Expression& expression, std::string_view text, Graph& graph, const Vocabulary& vocabulary) {
  using Kind = Expression::Kind;
  const std::string& word = expression.text;
  const auto refusal = [&](const std::string& why) { return ArgumentError(point_at(text, expression.offset, why)); };
  if (expression.kind == Kind::Number) return graph.constant(number_of(expression, text));
  if (expression.kind == Kind::Name) {
    if (const Term known = vocabulary.name(word)) return known;
    if (const Term known = constant_named(word, graph)) return known;
    throw refusal(fmt::format("{:.60} is not defined", word));
  }
  if (expression.kind == Kind::Assignment) throw refusal("expected a formula, not an assignment; compare with ==");
  if (expression.kind != Kind::Operator && expression.kind != Kind::Call)
    throw refusal("expected a formula in plain numbers, without lists, subscripts or keywords");
  Terms operands;
  for (const Expression& operand : expression.operands) operands.push_back(term_of(operand, text, graph, vocabulary));
  if (expression.kind == Kind::Call && vocabulary.call) {
    if (const Term known = vocabulary.call(word, operands)) return known;
  }
  if (const Term known = call_named(word, operands)) return known;
  if (expression.kind == Kind::Operator) throw refusal("this operator is not for real numbers; write and, or, not");
  throw refusal(fmt::format("there is no function {:.60} of {} argument{}", word, operands.size(),
                            operands.size() == 1 ? "" : "s"));
}

Expression parse_one(std::string_view text) {
  std::vector<Expression> statements = parse(text);
  if (statements.size() > 1) throw ArgumentError(point_at(text, statements[1].offset, "expected only one formula"));
  return std::move(statements.front());
}

bool is_identifier(std::string_view text) {
  const auto is_word = [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  };
  return !text.empty() && text[0] > '9' && std::ranges::all_of(text, is_word);
}

}  // namespace kernsmith::formula

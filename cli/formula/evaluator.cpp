#include "evaluator.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numbers>

#include "base/errors.hpp"
#include "functions.hpp"

namespace kernsmith::cli {
namespace {

using formula::Expression;
using Kind = Expression::Kind;

bool has_name(const std::vector<Expression>& expressions, const std::string& name) {
  return std::any_of(expressions.begin(), expressions.end(), [&](const Expression& each) {
    return (each.kind == Kind::Name && each.text == name) || has_name(each.operands, name);
  });
}

bool is_whole_array(const Term& term) {
  const auto* operand = std::get_if<Operand>(&term.value);
  return operand != nullptr && operand->array() != nullptr && operand->array()->dtype() <= DType::UInt64;
}

}  // namespace

Operand parse_number(const std::string& text) {
  const char* end = text.data() + text.size();
  if (std::uint64_t whole = 0; text.find_first_of(".eEj") == std::string::npos) {
    if (std::from_chars(text.data(), end, whole).ec != std::errc())
      fail<ArgumentError>("this integer has more than 64 bits");
    return whole > INT64_MAX ? Operand(whole) : static_cast<std::int64_t>(whole);
  }
  double value = 0;
  if (std::from_chars(text.data(), end, value).ec != std::errc())
    fail<ArgumentError>("this number is outside the range of float64");
  return text.ends_with('j') ? Operand(std::complex(0.0, value)) : value;
}

Evaluator::Evaluator(std::string formula, const Device& device, std::uint64_t seed)
    : formula_(std::move(formula)), statements_(formula::parse(formula_)), device_(device), random_(seed, device) {
  give("pi", std::numbers::pi);
  give("e", std::numbers::e);
  give("inf", std::numeric_limits<double>::infinity());
  give("nan", std::numeric_limits<double>::quiet_NaN());
  give("True", true);
  give("False", false);
  variables_["None"] = variables_["newaxis"] = {};
}

bool Evaluator::mentions(const std::string& name) const { return has_name(statements_, name); }

Array Evaluator::run() {
  try {
    for (std::size_t i = 0; i + 1 < statements_.size(); ++i) evaluate(statements_[i]);
    return evaluate(statements_.back()).array(device_);
  } catch (const ArgumentError& error) {
    throw ArgumentError(formula::point_at(formula_, failed_at_.value_or(statements_.back().offset), error.what()));
  }
}

Term Evaluator::evaluate(const Expression& expression) {
  try {
    return evaluate_unchecked(expression);
  } catch (const ArgumentError&) {
    if (!failed_at_) failed_at_ = expression.offset;
    throw;
  }
}

Term Evaluator::evaluate_unchecked(const Expression& expression) {
  switch (expression.kind) {
    case Kind::Number: return {parse_number(expression.text)};
    case Kind::Name: return variables_.contains(expression.text) ? variables_[expression.text] : Term{expression.text};
    case Kind::Assignment: return assign(expression);
    case Kind::Subscript: {
      const Array array = evaluate(expression.operands[0]).array(device_);
      return {array[indices_of(expression)]};
    }
    case Kind::List: {
      Term::List items;
      for (const Expression& item : expression.operands) items.push_back(evaluate(item));
      return {std::move(items)};
    }
    default: {
      Given arguments;
      for (const Expression& argument : expression.operands) {
        const bool named = argument.kind == Kind::Keyword;
        arguments.emplace_back(named ? argument.text : "", evaluate(named ? argument.operands[0] : argument));
      }
      if (formula_[expression.offset] == '^' && is_whole_array(arguments[0].second) &&
          is_whole_array(arguments[1].second))
        fail<ArgumentError>(
            "between arrays of integers ^ could mean two things; write ** for a power, or bitwise_xor(a, b)");
      return call_function(expression.text, std::move(arguments), device_, random_);
    }
  }
}

Term Evaluator::assign(const Expression& assignment) {
  const Expression& target = assignment.operands[0];
  Term value = evaluate(assignment.operands[1]);
  const auto combined = [&](const Term& old) {
    return call_function(assignment.text, {{"", old}, {"", value}}, device_, random_);
  };
  if (target.kind == Kind::Name && (assignment.text.empty() || evaluate(target).number() != nullptr))
    return variables_[target.text] = assignment.text.empty() ? value : combined(evaluate(target));
  const Array array = evaluate(target.kind == Kind::Name ? target : target.operands[0]).array(device_);
  const std::vector<Index> indices = indices_of(target);
  Operand written = value.number() != nullptr ? value.operand() : value.array(device_);
  if (!assignment.text.empty()) {
    const Array part = array[indices];
    written = assignment.text == "add"        ? part += written
              : assignment.text == "subtract" ? part -= written
              : assignment.text == "multiply" ? part *= written
                                              : part /= written;
  }
  array.set(indices, std::move(written));
  return {array};
}

std::vector<Index> Evaluator::indices_of(const Expression& subscript) {
  std::vector<Index> indices;
  for (std::size_t i = 1; i < subscript.operands.size(); ++i) {
    const Expression& entry = subscript.operands[i];
    const auto bound = [&](std::size_t part) {
      const Term term = evaluate(entry.operands[part]);
      return term.is_none() ? std::nullopt : std::optional(term.integer());
    };
    if (entry.kind == Kind::Slice || entry.kind == Kind::Ellipsis) {
      indices.push_back(entry.kind == Kind::Slice ? Index(Slice{bound(0), bound(1), bound(2).value_or(1)}) : ellipsis);
    } else if (const Term term = evaluate(entry); term.number() != nullptr && term.number()->dtype() != DType::Bool) {
      indices.emplace_back(term.integer());
    } else {
      indices.push_back(term.is_none() ? Index(newaxis) : term.array(device_));
    }
  }
  return indices;
}

}  // namespace kernsmith::cli

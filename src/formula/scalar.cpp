#include "formula/scalar.hpp"

#include <charconv>
#include <cmath>
#include <numbers>

#include "base/errors.hpp"
#include "formula/terms.hpp"

namespace kernsmith::formula {
namespace {

struct Function {
  std::string_view name;
  double (*one)(double) = nullptr;
  double (*two)(double, double) = nullptr;
  bool takes_more = false;
};

constexpr Function functions[] = {
    {"negative", [](double x) { return -x; }},
    {"abs", std::fabs},
    {"sqrt", std::sqrt},
    {"cbrt", std::cbrt},
    {"exp", std::exp},
    {"log", std::log},
    {"log10", std::log10},
    {"sin", std::sin},
    {"cos", std::cos},
    {"tan", std::tan},
    {"asin", std::asin},
    {"acos", std::acos},
    {"atan", std::atan},
    {"add", nullptr, [](double x, double y) { return x + y; }},
    {"subtract", nullptr, [](double x, double y) { return x - y; }},
    {"multiply", nullptr, [](double x, double y) { return x * y; }},
    {"divide", nullptr, [](double x, double y) { return x / y; }},
    {"pow", nullptr, std::pow},
    {"hypot", nullptr, [](double x, double y) { return std::sqrt(x * x + y * y); }, true},
    {"min", nullptr, [](double x, double y) { return x < y || std::isnan(x) ? x : y; }, true},
    {"max", nullptr, [](double x, double y) { return x > y || std::isnan(x) ? x : y; }, true},
};

}  // namespace

ScalarFormula::ScalarFormula(std::string_view text, const std::function<std::size_t(const std::string&)>& position) {
  root_ = resolve(parse_one(text), text, position);
}

ScalarFormula::Node ScalarFormula::resolve(const Expression& expression, std::string_view text,
                                           const std::function<std::size_t(const std::string&)>& position) {
  using Kind = Expression::Kind;
  const std::string& word = expression.text;
  const std::vector<Expression>& operands = expression.operands;
  const auto input = [&](const std::string& name) {
    return Node{.position = static_cast<std::ptrdiff_t>(inputs_.emplace_back(position(name)))};
  };
  if (expression.kind == Kind::Name) return word == "pi" ? Node{.number = std::numbers::pi} : input(word);
  if (expression.kind == Kind::Subscript && operands.size() == 2 && operands[0].kind == Kind::Name &&
      operands[1].kind == Kind::Number) {
    return input(fmt::format("{}[{}]", operands[0].text, operands[1].text));
  }
  Node node;
  if (expression.kind == Kind::Number) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), node.number);
    if (error == std::errc() && end == word.data() + word.size()) return node;
  }
  if (expression.kind == Kind::Operator || expression.kind == Kind::Call) {
    for (const Function& function : functions) {
      const std::size_t least = function.one != nullptr ? 1 : 2;
      if (function.name != word || (function.takes_more ? operands.size() < least : operands.size() != least)) continue;
      node.one = function.one, node.two = function.two;
      for (const Expression& operand : operands) node.operands.push_back(resolve(operand, text, position));
      return node;
    }
  }
  throw ArgumentError(point_at(text, expression.offset,
                               "expected a number, a name, + - * / ^, or a call of abs, sqrt, cbrt, exp, log, log10, "
                               "sin, cos, tan, asin, acos, atan, hypot, min or max"));
}

double ScalarFormula::evaluate(const Node& node, std::span<const double> values) {
  if (node.position >= 0) return values[node.position];
  if (node.operands.empty()) return node.number;
  double result = evaluate(node.operands.front(), values);
  for (std::size_t i = 1; i < node.operands.size(); ++i) result = node.two(result, evaluate(node.operands[i], values));
  return node.one != nullptr ? node.one(result) : result;
}

}  // namespace kernsmith::formula

#include "tune/formulas.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::detail {
namespace {

using formula::Expression;
using Kind = Expression::Kind;

const Value* find(Scope scope, const std::string& name) {
  static const auto* const constants = new Values{{"True", true}, {"true", true}, {"False", false}, {"false", false}};
  for (const Values* values : scope) {
    if (const auto found = values->find(name); found != values->end()) return &found->second;
  }
  return constants->contains(name) ? &constants->at(name) : nullptr;
}

// In `T == float`, the second name is a word to compare with.
bool compares_text(const Expression& part, Scope scope) {
  const auto is_text = [&](const Expression& side) {
    const Value* value = side.kind == Kind::Name ? find(scope, side.text) : nullptr;
    return value != nullptr && value->get_if<std::string>() != nullptr;
  };
  return part.kind == Kind::Operator && (part.text == "equal" || part.text == "not_equal") &&
         std::all_of(part.operands.begin(), part.operands.end(),
                     [](const Expression& side) { return side.kind == Kind::Name; }) &&
         std::any_of(part.operands.begin(), part.operands.end(), is_text);
}

Dim3 dim3_of(Shape extents) {
  if (extents.empty()) return {};
  extents.resize(3, 1);
  return {extents[0], extents[1], extents[2]};
}

}  // namespace

Formula::Formula(std::string role, std::string text) : role_(std::move(role)), list_{Kind::List} {
  // Those who write kernels write C's operators.
  text_ = replace_all(replace_all(std::move(text), "&&", " and "), "||", " or ");
  if (trim(text_).empty()) return;
  const auto count = [&](std::string_view part) {
    return (text_.size() - replace_all(text_, part, "").size()) / part.size();
  };
  if (count("=") > 2 * count("==") + count("<=") + count(">=") + count("!="))
    fail<ArgumentError>("{}: '{}' has a single '='; compare with '=='", role_, text_);
  text_ = "[" + text_ + "]";
  try {
    const std::vector<Expression> statements = formula::parse(text_);
    if (statements.size() != 1 || statements[0].kind != Kind::List) fail<ArgumentError>("its brackets do not match");
    list_ = statements[0];
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("{}: {}", role_, error.what());
  }
}

void Formula::refuse(const Expression& part, std::string_view message) const {
  fail<ArgumentError>("{}: {}", role_,
                      formula::point_at(text_.substr(1, text_.size() - 2), part.offset - (part.offset > 0), message));
}

const Expression* Formula::unknown_name(const Expression& part, Scope scope) const {
  if (part.kind == Kind::Name) return find(scope, part.text) == nullptr ? &part : nullptr;
  if (compares_text(part, scope)) return nullptr;
  for (const Expression& operand : part.operands) {
    if (const Expression* name = unknown_name(operand, scope)) return name;
  }
  return nullptr;
}

bool Formula::can_use(Scope scope) const { return unknown_name(list_, scope) == nullptr; }

void Formula::check_names(Scope scope) const {
  const Expression* name = unknown_name(list_, scope);
  if (name == nullptr) return;
  std::vector<std::string> known;
  for (const Values* values : scope) {
    for (const auto& [each, value] : *values) known.push_back(each);
  }
  refuse(*name,
         fmt::format("'{}' is neither a value nor an integer parameter; there are {}", name->text, join(known, ", ")));
}

Formula::Term Formula::evaluate(const Expression& part, Scope scope) const {
  if (part.kind == Kind::Number && !part.text.ends_with('j')) return std::strtod(part.text.c_str(), nullptr);
  if (part.kind == Kind::Operator) return operate(part, scope);
  if (part.kind == Kind::Call) return call(part, scope);
  if (part.kind != Kind::Name) refuse(part, "expected a number");
  const Value* value = find(scope, part.text);
  if (value == nullptr) return part.text;
  if (const auto* text = value->get_if<std::string>()) return *text;
  if (const auto* truth = value->get_if<bool>()) return static_cast<double>(*truth);
  if (const auto* integer = value->get_if<std::int64_t>()) return static_cast<double>(*integer);
  if (const auto* real = value->get_if<double>()) return *real;
  refuse(part, fmt::format("'{}' is not a number", part.text));
}

double Formula::number(const Expression& part, Scope scope) const {
  const Term term = evaluate(part, scope);
  if (!std::holds_alternative<double>(term))
    refuse(part, fmt::format("'{}' is not a number", std::get<std::string>(term)));
  return std::get<double>(term);
}

double Formula::operate(const Expression& part, Scope scope) const {
  const std::string& name = part.text;
  if (compares_text(part, scope))
    return (evaluate(part.operands[0], scope) == evaluate(part.operands[1], scope)) == (name == "equal");
  const double a = number(part.operands[0], scope);
  if (name == "negative") return -a;
  if (name == "logical_not") return a == 0;
  if (name == "logical_and") return a == 0 ? a : number(part.operands[1], scope);
  if (name == "logical_or") return a != 0 ? a : number(part.operands[1], scope);
  if (part.operands.size() != 2) refuse(part, "this operator cannot be used here");
  const double b = number(part.operands[1], scope);
  if (b == 0 && (name == "divide" || name == "floor_divide" || name == "remainder"))
    refuse(part, "this divides by zero");
  const auto bits = [](double value) { return static_cast<std::int64_t>(std::abs(value) < 0x1p62 ? value : 0); };
  const std::pair<std::string_view, double> results[] = {{"add", a + b},
                                                         {"subtract", a - b},
                                                         {"multiply", a * b},
                                                         {"divide", a / b},
                                                         {"floor_divide", std::floor(a / b)},
                                                         {"remainder", a - b * std::floor(a / b)},
                                                         {"equal", a == b},
                                                         {"not_equal", a != b},
                                                         {"less", a < b},
                                                         {"less_equal", a <= b},
                                                         {"greater", a > b},
                                                         {"greater_equal", a >= b},
                                                         {"bitwise_and", bits(a) & bits(b)},
                                                         {"bitwise_or", bits(a) | bits(b)}};
  for (const auto& [known, result] : results) {
    if (known == name) return result;
  }
  if (name == "pow") return std::pow(a, b);
  if (name == "left_shift" || name == "right_shift") return std::floor(a * std::exp2(name == "left_shift" ? b : -b));
  refuse(part, "this operator cannot be used here");
}

double Formula::call(const Expression& part, Scope scope) const {
  std::vector<double> given;
  given.reserve(part.operands.size());
  for (const Expression& operand : part.operands) given.push_back(number(operand, scope));
  if (part.text == "min" && given.size() > 1) return *std::min_element(given.begin(), given.end());
  if (part.text == "max" && given.size() > 1) return *std::max_element(given.begin(), given.end());
  constexpr std::pair<std::string_view, double (*)(double)> functions[] = {
      {"ceil", std::ceil}, {"floor", std::floor}, {"abs", std::fabs}, {"sqrt", std::sqrt}, {"log2", std::log2}};
  for (const auto& [name, function] : functions) {
    if (name == part.text && given.size() == 1) return function(given[0]);
  }
  refuse(part, "expected ceil, floor, abs, sqrt or log2 of one number, or min or max of several");
}

bool Formula::holds(Scope scope) const {
  return std::all_of(list_.operands.begin(), list_.operands.end(),
                     [&](const Expression& part) { return number(part, scope) != 0; });
}

Shape Formula::counts(Scope scope, std::size_t most) const {
  if (list_.operands.size() > most) refuse(list_.operands[most], fmt::format("expected at most {} here", most));
  Shape all;
  for (const Expression& part : list_.operands) {
    const double value = number(part, scope);
    if (!(value >= 0 && value < 0x1p53) || value != std::floor(value))
      refuse(part, fmt::format("this is {}; expected a whole number from 0, as ceil() and // give", value));
    all.push_back(static_cast<std::int64_t>(value));
  }
  return all;
}

LaunchFormulas::LaunchFormulas(const Tunable& tunable)
    : threads_("threads", tunable.threads),
      grid_("grid", tunable.grid),
      block_("block", tunable.block),
      shared_("shared", tunable.shared) {
  if (tunable.threads.empty() == tunable.grid.empty())
    fail<ArgumentError>("a tuned kernel needs either threads or a grid");
  for (const auto& [name, text] : tunable.locals)
    locals_.emplace(name, Formula(fmt::format("the count of '{}'", name), text));
}

void LaunchFormulas::check_names(Scope scope) const {
  for (const Formula* each : {&threads_, &grid_, &block_, &shared_}) each->check_names(scope);
  for (const auto& [name, each] : locals_) each.check_names(scope);
}

LaunchSizes LaunchFormulas::evaluate(Scope scope) const {
  const auto one = [&](const Formula& each) {
    const Shape counts = each.counts(scope, 1);
    return static_cast<std::size_t>(counts.empty() ? 0 : counts[0]);
  };
  LaunchSizes sizes{{dim3_of(threads_.counts(scope, 3)), dim3_of(grid_.counts(scope, 3)),
                     dim3_of(block_.counts(scope, 3)), one(shared_)}};
  for (const auto& [name, each] : locals_) sizes.locals[name] = one(each);
  return sizes;
}

std::vector<Argument> with_locals(std::span<const Argument> arguments, const Kernel& kernel, const LaunchSizes& sizes) {
  std::vector<Argument> all(arguments.begin(), arguments.end());
  const std::vector<Parameter>& parameters = kernel.parameters();
  for (const auto& [name, count] : sizes.locals) {
    const auto has_name = [&wanted = name](const Parameter& each) { return each.name == wanted; };
    const auto index =
        static_cast<std::size_t>(std::find_if(parameters.begin(), parameters.end(), has_name) - parameters.begin());
    if (index == parameters.size())
      fail<ArgumentError>("the kernel '{}' has no __local parameter '{}'", kernel.name(), name);
    if (index < all.size()) all[index] = Local{count};
  }
  return all;
}

}  // namespace kernsmith::detail

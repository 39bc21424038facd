#include <algorithm>
#include <cmath>

#include "source/template/builtins.hpp"
#include "source/template/characters.hpp"
#include "source/template/interpreter.hpp"
#include "source/template/operators.hpp"
#include "source/template/problem.hpp"
#include "source/template/spelling.hpp"

namespace kernsmith::source::templates {
namespace {

using Kind = Expression::Kind;

// What a namespace costs: it lasts to the end, and the limit on steps must bound memory too.
constexpr std::size_t namespace_steps = 5;

// Jinja finds these before the keys of a mapping.
constexpr std::string_view dict_methods = "items keys values get copy update pop popitem clear setdefault fromkeys";

bool is_constant(const Expression& expression) {
  return expression.kind != Kind::Name && std::ranges::all_of(expression.operands, is_constant);
}

bool is_blank_undefined(const Object& object) {
  const auto* undefined = object.get_if<Undefined>();
  return undefined != nullptr && !undefined->message;
}

bool has_origins(const Object& object) { return object.text() != nullptr && !object.text()->lines.empty(); }

Object concatenate(const Object& left, const Object& right, LineOrigin where) {
  if (!has_origins(left) && !has_origins(right)) {
    const std::string first = spell(left);
    return make_text(first + spell(right));
  }
  Output output(where);
  output.write_object(left, where);
  output.write_object(right, where);
  Text text = output.take();
  return make_text(std::move(text.chars), std::move(text.lines));
}

// Jinja2 writes a folded constant into Python without parentheses, so its `(-1) ** i` is `-(1 ** i)`.
void refuse_misread_power(const Expression& power, const Object& base) {
  if (base.number() && std::signbit(*base.number()) && is_constant(power.operands[0]) &&
      !is_constant(power.operands[1])) {
    fail<Problem>("Jinja2 takes ({0}) ** n as -({1} ** n); write that, or {{% set base = {0} %}} and base ** n",
                  spell(base), spell(negate(base)));
  }
}

}  // namespace

Object Interpreter::evaluate(const Expression& expression, const Scope& scope) {
  const Descent descent(*this);
  switch (expression.kind) {
    case Kind::Literal: return expression.value;
    case Kind::Name: return look_up(expression, scope);
    case Kind::List:
    case Kind::Tuple:
    case Kind::Dict: return evaluate_container(expression, scope);
    case Kind::Attribute:
    case Kind::Subscript: return evaluate_member(expression, scope);
    case Kind::Slice: return evaluate_slice(expression, scope);
    case Kind::Call: return evaluate_call(expression, scope);
    case Kind::Filter:
    case Kind::Test: return evaluate_filter(expression, scope);
    case Kind::Unary: return evaluate_unary(expression, scope);
    case Kind::Binary: return evaluate_binary(expression, scope);
    case Kind::Comparison: return evaluate_comparison(expression, scope);
    case Kind::Conditional: break;
  }
  const std::size_t chosen = is_true(evaluate(expression.operands[0], scope)) ? 1 : 2;
  return chosen < expression.operands.size() ? evaluate(expression.operands[chosen], scope) : Object(Undefined{});
}

Object Interpreter::evaluate_container(const Expression& expression, const Scope& scope) {
  Objects keys;
  Objects items;
  for (const Expression& operand : expression.operands) {
    const bool is_key = expression.kind == Kind::Dict && keys.size() == items.size();
    (is_key ? keys : items).push_back(evaluate(operand, scope));
  }
  if (expression.kind == Kind::Dict) return paid(make_dict(keys, items));
  return make_sequence(expression.kind == Kind::List ? Sequence::Kind::List : Sequence::Kind::Tuple, std::move(items));
}

Object Interpreter::evaluate_member(const Expression& expression, const Scope& scope) {
  const Object object = evaluate(expression.operands[0], scope);
  const bool is_attribute = expression.kind == Kind::Attribute;
  const Object key =
      is_attribute ? make_text(std::string(expression.name)) : paid(evaluate(expression.operands[1], scope));
  if (object.dict() != nullptr && key.text() != nullptr && is_listed(key.text()->chars, dict_methods) &&
      (is_attribute || object.dict()->find(key) == nullptr)) {
    fail<Problem>("'{0}' is a method of a mapping; call it, or write ['{0}'] for a key that the mapping has",
                  key.text()->chars);
  }
  if (object.text() != nullptr) spend(weight_of(object));
  return member(object, key);
}

Object Interpreter::member(const Object& object, const Object& key) {
  require_defined(object);
  const Text* name = key.text();
  std::optional<Object> found;
  const auto* space = object.get_if<Namespace>();
  const auto* file = object.get_if<Module>();
  if (name != nullptr && (space != nullptr || file != nullptr)) {
    const auto& variables = (space != nullptr ? space->scope : file->scope)->variables;
    const auto entry = variables.find(name->chars);
    if (entry != variables.end() && (space != nullptr || !name->chars.starts_with('_'))) found = entry->second;
  } else if (name != nullptr && object.loop() != nullptr) {
    found = loop_attribute(*object.loop(), name->chars);
    if (is_blank_undefined(*found)) found.reset();
  } else if (name != nullptr && object.dict() == nullptr) {
    if (object.get_if<None>() == nullptr) {
      fail_unsupported(fmt::format("the attribute '{}' of {}", name->chars, type_name(object)));
    }
  } else {
    found = subscript(object, key);
  }
  if (found) return *found;
  return undefined(where_.line, fmt::format("{} has no item '{}'", type_name(object), spell(key)));
}

Object Interpreter::evaluate_slice(const Expression& expression, const Scope& scope) {
  const Object object = evaluate(expression.operands[0], scope);
  const Objects bounds = evaluate_arguments(expression, scope).positional;
  if (object.text() != nullptr) spend(weight_of(object));
  return paid(slice(object, bounds[0], bounds[1], bounds[2]));
}

Arguments Interpreter::evaluate_arguments(const Expression& call, const Scope& scope) {
  Arguments arguments;
  const std::size_t first_named = call.operands.size() - call.words.size();
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    Object value = evaluate(call.operands[i], scope);
    // Passing to a macro copies nothing; built-in functions may read all of it.
    if (call.kind != Kind::Call || call.operands[0].kind != Kind::Name) spend(weight_of(value));
    if (i < first_named) {
      arguments.positional.push_back(std::move(value));
    } else {
      arguments.keywords.emplace_back(call.words[i - first_named], std::move(value));
    }
  }
  return arguments;
}

Object Interpreter::evaluate_call(const Expression& expression, const Scope& scope) {
  const Expression& callee = expression.operands[0];
  if (callee.kind == Kind::Name && find_variable(callee.name, scope) == nullptr) {
    return paid(call_function(callee.name, evaluate_arguments(expression, scope)));
  }
  Object function = evaluate(callee.kind == Kind::Attribute ? callee.operands[0] : callee, scope);
  const Arguments arguments = evaluate_arguments(expression, scope);
  if (callee.kind == Kind::Attribute) {
    if (function.get_if<Module>() == nullptr && function.get_if<Namespace>() == nullptr) {
      if (callee.name != "get") spend(weight_of(function));
      return paid(call_method(function, callee.name, arguments));
    }
    function = member(function, make_text(std::string(callee.name)));
  }
  if (function.get_if<Macro>() == nullptr) fail_type("a call", "a macro", function);
  return call_macro(*function.get_if<Macro>(), arguments);
}

Object Interpreter::call_function(std::string_view name, const Arguments& arguments) {
  if (name == "range") return make_range(arguments);
  if (name != "dict" && name != "namespace") {
    fail<Problem>("'{}' is not a macro that is defined here, nor one of the functions range, dict and namespace{}",
                  name, advice_);
  }
  if (!arguments.positional.empty()) fail_unsupported(fmt::format("an argument of '{}' without a name", name));
  if (name == "dict") return arguments.keywords_as_dict();
  spend(namespace_steps + 2 * arguments.keywords.size());
  Scope& scope = lasting_scopes_.emplace_back();
  scope.variables.insert(arguments.keywords.begin(), arguments.keywords.end());
  return Object(Namespace{&scope});
}

Object Interpreter::evaluate_filter(const Expression& expression, const Scope& scope) {
  const std::string_view name = expression.name;
  const Object input = evaluate(expression.operands[0], scope);
  const Arguments arguments = evaluate_arguments(expression, scope);
  if (input.text() != nullptr || !is_listed(name, "length count default d defined")) spend(weight_of(input));
  if (expression.kind == Kind::Test) return make_bool(apply_test(name, input, arguments));
  Object result = apply_filter(name, input, arguments);
  if (is_listed(name, "default d")) return result;
  if (is_blank_undefined(result)) return undefined(where_.line, fmt::format("'{}' found no item", name));
  return paid(std::move(result));
}

Object Interpreter::evaluate_unary(const Expression& expression, const Scope& scope) {
  const Object operand = evaluate(expression.operands[0], scope);
  if (expression.name == "not") return make_bool(!is_true(operand));
  return expression.name == "-" ? negate(operand) : negate(negate(operand));
}

Object Interpreter::evaluate_binary(const Expression& expression, const Scope& scope) {
  const std::string_view symbol = expression.name;
  Object left = evaluate(expression.operands[0], scope);
  if (symbol == "and" || symbol == "or") {
    return is_true(left) == (symbol == "or") ? left : evaluate(expression.operands[1], scope);
  }
  const Object right = evaluate(expression.operands[1], scope);
  if (symbol == "~" || (symbol == "+" && left.text() != nullptr && right.text() != nullptr)) {
    return paid(concatenate(left, right, where_));
  }
  if (symbol == "**") refuse_misread_power(expression, left);
  if (symbol == "%") spend(weight_of(left) + weight_of(right));
  return paid(arithmetic(symbol, left, right));
}

Object Interpreter::evaluate_comparison(const Expression& expression, const Scope& scope) {
  Object left = evaluate(expression.operands[0], scope);
  for (std::size_t i = 0; i < expression.words.size(); ++i) {
    Object right = evaluate(expression.operands[i + 1], scope);
    spend(weight_of(right.dict() != nullptr ? left : right));
    if (!compare(expression.words[i], left, right)) return make_bool(false);
    left = std::move(right);
  }
  return make_bool(true);
}

const Object* Interpreter::find_variable(std::string_view name, const Scope& scope) {
  for (const Scope* outer = &scope; outer != nullptr; outer = outer->parent) {
    if (const auto found = outer->variables.find(name); found != outer->variables.end()) return &found->second;
  }
  return scope.sees_values ? find_value(name) : nullptr;
}

const Object* Interpreter::find_value(std::string_view name) {
  if (const auto found = converted_.find(name); found != converted_.end()) return &found->second;
  const auto given = values_.find(name);
  if (given == values_.end()) return nullptr;
  return &converted_.emplace(given->first, from_value(given->second)).first->second;
}

Object Interpreter::look_up(const Expression& name, const Scope& scope) {
  if (const Object* found = find_variable(name.name, scope)) return *found;
  if (!scope.sees_values) {
    return undefined(name.line, fmt::format("'{}' is not known in this file; import it 'with context'", name.name));
  }
  return undefined(name.line, missing_value(name.name).append(advice_));
}

Object Interpreter::undefined(int line, std::string_view reason) const {
  const std::string message = fmt::format("{}:{}: {}", library_.name(where_.file), line, reason);
  return Object(Undefined{std::make_shared<const std::string>(message)});
}

}  // namespace kernsmith::source::templates

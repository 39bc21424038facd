#include "source/template/interpreter.hpp"

#include <utility>

#include "source/template/characters.hpp"
#include "source/template/limits.hpp"
#include "source/template/parser.hpp"
#include "source/template/problem.hpp"
#include "source/template/spelling.hpp"

namespace kernsmith::source::templates {
namespace {

// What a scope that lasts to the end costs, so that the limit on steps bounds memory too.
constexpr std::size_t file_steps = 10;

// Whether what is written next continues a C token, as after `vec`, `0.` or `1e-`.
bool continues_token(std::string_view text) {
  const auto from_end = [&](std::size_t back) { return char_at(text, text.size() - back); };
  if (is_name_part(from_end(1)) || from_end(1) == '.') return true;
  return is_one_of(from_end(1), "+-") && is_one_of(from_end(2), "eEpP") &&
         (is_digit(from_end(3)) || from_end(3) == '.');
}

std::string add_suffix(std::string text, const Object& value, char suffix, const Output& output) {
  if (suffix == 0) return text;
  if (!value.number() || continues_token(output.chars())) return text + suffix;
  return with_float_suffix(std::move(text), suffix);
}

}  // namespace

Interpreter::Descent::Descent(Interpreter& interpreter) : depth_(interpreter.depth_) {
  interpreter.spend(1);
  if (++depth_ > max_recursion) fail<Problem>("the recursion goes beyond the limit of {} levels", max_recursion);
}

std::string missing_value(std::string_view name) {
  return fmt::format(R"('{0}' has no value; give it with --set {0}=VALUE, or as {{"{0}", VALUE}} in the values)", name);
}

Text Interpreter::run() {
  try {
    Output output(where_);
    execute(library_.parsed(0).body, lasting_scopes_.emplace_back(), output);
    return output.take();
  } catch (const Problem& problem) {
    fail_at(library_.name(where_.file), where_.line, problem.what());
  }
}

std::map<std::string, Text> Interpreter::run_parts(const std::vector<std::string>& names) {
  run();
  std::map<std::string, Text> parts;
  try {
    for (const std::string& name : names) {
      const auto found = lasting_scopes_.front().variables.find(name);
      if (found == lasting_scopes_.front().variables.end()) continue;
      Object part = found->second;
      if (const Macro* macro = found->second.get_if<Macro>()) {
        where_ = {macro->file, macro->line};
        Arguments arguments;
        for (const std::string_view parameter : macro->definition->parameters) {
          if (const Object* value = find_value(parameter)) arguments.keywords.emplace_back(parameter, *value);
        }
        part = call_macro(*macro, arguments);
      }
      Output output(where_);
      output.write_object(part, where_);
      parts[name] = output.take();
    }
  } catch (const Problem& problem) {
    fail_at(library_.name(where_.file), where_.line, problem.what());
  }
  return parts;
}

void Interpreter::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ > max_steps) fail<Problem>("the template takes more than the limit of {} steps", max_steps);
}

Object Interpreter::paid(Object object) {
  spend(weight_of(object));
  return object;
}

void Interpreter::execute(const Block& block, Scope& scope, Output& output) {
  const Descent descent(*this);
  const int line = where_.line;
  for (const Statement& statement : block) {
    where_.line = statement.line;
    spend(1);
    std::visit([&](const auto& content) { execute(content, scope, output); }, statement.content);
  }
  where_.line = line;
}

void Interpreter::execute(const TextStatement& statement, Scope& /*scope*/, Output& output) {
  spend(statement.text.size() / 32);
  output.write_source(statement.text, where_);
}

void Interpreter::execute(const PrintStatement& statement, Scope& scope, Output& output) {
  advice_ = statement.might_be_c ? initializer_advice : "";
  const Object value = paid(evaluate(statement.value, scope));
  advice_ = {};
  if (statement.suffix == 0) {
    output.write_object(value, where_);
  } else {
    output.write_value(add_suffix(spell(value), value, statement.suffix, output), where_);
  }
}

void Interpreter::execute(const PlaceholderStatement& statement, Scope& /*scope*/, Output& output) {
  const Object* value = find_value(statement.name);
  if (value == nullptr) {
    const bool is_dollar = statement.spelling.starts_with('$');
    fail<Problem>("{}: {}; if this is not a placeholder, {}", statement.spelling, missing_value(statement.name),
                  is_dollar ? "write '$$', or put it between {% raw %} and {% endraw %}" : "put a space after the '%'");
  }
  spend(weight_of(*value));
  try {
    const std::string text = format_placeholder(*value, statement.format);
    output.write_value(add_suffix(text, *value, statement.suffix, output), where_);
  } catch (const Problem& problem) {
    fail<Problem>("{}: {}", statement.spelling, problem.what());
  }
}

void Interpreter::execute(const IfStatement& statement, Scope& scope, Output& output) {
  std::size_t taken = 0;
  for (; taken < statement.conditions.size(); ++taken) {
    where_.line = statement.conditions[taken].line;
    if (is_true(evaluate(statement.conditions[taken], scope))) break;
  }
  if (taken < statement.branches.size()) execute(statement.branches[taken], scope, output);
}

void Interpreter::execute(const ForStatement& statement, Scope& scope, Output& output) {
  const Objects candidates = items_of(evaluate(statement.items, scope));
  const auto loop = std::make_shared<Loop>();
  std::size_t next = 0;
  bool is_fetching = false;
  loop->fetch = [&, &items = loop->items, origin = where_] {
    if (std::exchange(is_fetching, true)) fail<Problem>("a loop's condition depends on the loop itself");
    const LineOrigin caller = std::exchange(where_, origin);
    bool found = false;
    for (; !found && next < candidates.size(); ++next) {
      Scope trial{{}, &scope, scope.sees_values};
      if (statement.condition) assign(statement.target, candidates[next], trial);
      found = !statement.condition || is_true(evaluate(*statement.condition, trial));
      if (found) items.push_back(candidates[next]);
    }
    where_ = caller;
    is_fetching = false;
    return found;
  };
  for (std::size_t index = 0; loop->has(index); ++index) {
    loop->index = index;
    Scope iteration{{{"loop", Object(loop)}}, &scope, scope.sees_values};
    assign(statement.target, loop->items[index], iteration);
    execute(statement.body, iteration, output);
  }
  // A namespace may keep `loop` for longer than the variables that this reads.
  loop->fetch = nullptr;
  if (!loop->items.empty()) return;
  Scope otherwise{{}, &scope, scope.sees_values};
  execute(statement.otherwise, otherwise, output);
}

void Interpreter::execute(const SetStatement& statement, Scope& scope, Output& /*output*/) {
  Scope inner{{}, &scope, scope.sees_values};
  assign(statement.target, statement.value ? evaluate(*statement.value, scope) : capture(statement.body, inner), scope);
}

void Interpreter::execute(const MacroStatement& statement, Scope& scope, Output& /*output*/) {
  scope.variables[std::string(statement.name)] = Object(Macro{&statement, &scope, where_.file, where_.line});
}

void Interpreter::execute(const IncludeStatement& statement, Scope& scope, Output& output) {
  const auto file = find_file(statement.file, scope, statement.ignore_missing);
  if (file) run_file(*file, statement.with_context ? &scope : nullptr, output);
}

void Interpreter::execute(const ImportStatement& statement, Scope& scope, Output& /*output*/) {
  const int file = *find_file(statement.file, scope, false);
  const Scope* exports = statement.with_context ? nullptr : modules_[file];
  if (exports == nullptr) {
    Output discarded(where_);
    exports = &run_file(file, statement.with_context ? &scope : nullptr, discarded);
    if (!statement.with_context) modules_[file] = exports;
  }
  const Object whole(Module{exports});
  for (const auto& [name, alias] : statement.bindings) {
    scope.variables[std::string(alias)] = name.empty() ? whole : member(whole, make_text(std::string(name)));
  }
}

void Interpreter::assign(const Expression& target, const Object& value, Scope& scope) {
  spend(1);
  if (target.kind == Expression::Kind::Name) {
    scope.variables[std::string(target.name)] = value;
  } else if (target.kind == Expression::Kind::Attribute) {
    const Object owner = evaluate(target.operands[0], scope);
    if (owner.get_if<Namespace>() == nullptr) fail_type("setting an attribute", "a namespace", owner);
    owner.get_if<Namespace>()->scope->variables[std::string(target.name)] = value;
  } else {
    const Objects items = items_of(value);
    if (items.size() != target.operands.size()) {
      fail<Problem>("expected {} values to unpack, but got {}", target.operands.size(), items.size());
    }
    for (std::size_t i = 0; i < items.size(); ++i) assign(target.operands[i], items[i], scope);
  }
}

Object Interpreter::capture(const Block& block, Scope& scope) {
  Output output(where_);
  execute(block, scope, output);
  Text text = output.take();
  return paid(make_text(std::move(text.chars), std::move(text.lines)));
}

Object Interpreter::call_macro(const Macro& macro, const Arguments& arguments) {
  const MacroStatement& definition = *macro.definition;
  const Parameters given(definition.name, definition.parameters, arguments);
  const std::size_t count = definition.parameters.size();
  const std::size_t first_default = count - definition.defaults.size();
  spend(count);
  Scope scope{{}, macro.scope, macro.scope->sees_values};
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view name = definition.parameters[i];
    scope.variables[std::string(name)] =
        given.find(i) != nullptr
            ? *given.find(i)
            : undefined(where_.line, fmt::format("'{}' was called without its argument '{}'", definition.name, name));
  }
  const LineOrigin caller = where_;
  const std::string_view advice = std::exchange(advice_, {});
  for (std::size_t i = first_default; i < count; ++i) {
    if (given.find(i) != nullptr) continue;
    const Expression& fallback = definition.defaults[i - first_default];
    where_ = {macro.file, fallback.line};
    scope.variables[std::string(definition.parameters[i])] = evaluate(fallback, scope);
  }
  where_ = {macro.file, macro.line};
  Object result = capture(definition.body, scope);
  where_ = caller;
  advice_ = advice;
  return result;
}

std::optional<int> Interpreter::find_file(const Expression& name, const Scope& scope, bool may_be_missing) {
  const Object value = evaluate(name, scope);
  if (value.text() == nullptr) fail_type("the name of a file", "a string", value);
  const auto file = library_.find(value.text()->chars, where_.file);
  if (!file && !may_be_missing) fail<Problem>("cannot find the template '{}'", value.text()->chars);
  return file;
}

Scope& Interpreter::run_file(int file, const Scope* context, Output& output) {
  // A copy, since the file's macros may be called after the scopes of `context` are gone.
  Scope& inherited = lasting_scopes_.emplace_back();
  for (const Scope* scope = context; scope != nullptr; scope = scope->parent) {
    inherited.variables.insert(scope->variables.begin(), scope->variables.end());
  }
  spend(file_steps + 2 * inherited.variables.size());
  Scope& scope = lasting_scopes_.emplace_back(Scope{{}, &inherited, context != nullptr && context->sees_values});
  const Block& body = library_.parsed(file).body;
  const LineOrigin caller = std::exchange(where_, {file, 1});
  execute(body, scope, output);
  where_ = caller;
  return scope;
}

}  // namespace kernsmith::source::templates

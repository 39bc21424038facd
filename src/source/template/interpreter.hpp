#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "source/template/arguments.hpp"
#include "source/template/library.hpp"
#include "source/template/output.hpp"
#include "source/template/syntax.hpp"

namespace kernsmith::source::templates {

/// Runs a template once. interpreter.cpp has the statements, and evaluation.cpp the expressions.
class Interpreter {
 public:
  Interpreter(Library& library, const Values& values) : library_(library), values_(values) {}

  /// Renders the library's main file. Throws TemplateError.
  Text run();
  /// Runs the main file for what it defines, and gives the text of each of `names`: a variable's, or the result of a
  /// macro, which gets the values that its parameters name. Throws TemplateError.
  std::map<std::string, Text> run_parts(const std::vector<std::string>& names);

 private:
  class Descent;

  void execute(const Block& block, Scope& scope, Output& output);
  void execute(const TextStatement& statement, Scope& scope, Output& output);
  void execute(const PrintStatement& statement, Scope& scope, Output& output);
  void execute(const PlaceholderStatement& statement, Scope& scope, Output& output);
  void execute(const IfStatement& statement, Scope& scope, Output& output);
  void execute(const ForStatement& statement, Scope& scope, Output& output);
  void execute(const SetStatement& statement, Scope& scope, Output& output);
  void execute(const MacroStatement& statement, Scope& scope, Output& output);
  void execute(const IncludeStatement& statement, Scope& scope, Output& output);
  void execute(const ImportStatement& statement, Scope& scope, Output& output);

  void assign(const Expression& target, const Object& value, Scope& scope);
  Object capture(const Block& block, Scope& scope);
  Object call_macro(const Macro& macro, const Arguments& arguments);
  std::optional<int> find_file(const Expression& name, const Scope& scope, bool may_be_missing);
  Scope& run_file(int file, const Scope* context, Output& output);

  Object evaluate(const Expression& expression, const Scope& scope);
  Object evaluate_container(const Expression& expression, const Scope& scope);
  Object evaluate_member(const Expression& expression, const Scope& scope);
  Object evaluate_slice(const Expression& expression, const Scope& scope);
  Object evaluate_call(const Expression& expression, const Scope& scope);
  Object evaluate_filter(const Expression& expression, const Scope& scope);
  Object evaluate_unary(const Expression& expression, const Scope& scope);
  Object evaluate_binary(const Expression& expression, const Scope& scope);
  Object evaluate_comparison(const Expression& expression, const Scope& scope);
  Arguments evaluate_arguments(const Expression& call, const Scope& scope);
  Object call_function(std::string_view name, const Arguments& arguments);
  Object member(const Object& object, const Object& key);

  /// Null if neither the template nor the given values have it.
  const Object* find_variable(std::string_view name, const Scope& scope);
  const Object* find_value(std::string_view name);
  Object look_up(const Expression& name, const Scope& scope);
  Object undefined(int line, std::string_view reason) const;

  /// Counts work against the limit on steps.
  void spend(std::size_t steps);
  Object paid(Object object);

  Library& library_;
  const Values& values_;
  std::map<std::string_view, Object> converted_;
  std::map<int, const Scope*> modules_;
  std::deque<Scope> lasting_scopes_;  ///< Those of files and namespaces, which objects point to.
  LineOrigin where_;
  std::string_view advice_;  ///< Ends the message of a missing name.
  std::size_t steps_ = 0;
  int depth_ = 0;
};

/// Counts one level of the interpreter's recursion.
class Interpreter::Descent {
 public:
  explicit Descent(Interpreter& interpreter);
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  int& depth_;
};

/// Says that `name` has no value, and how to give it one.
std::string missing_value(std::string_view name);

}  // namespace kernsmith::source::templates

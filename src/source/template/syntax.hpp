#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "source/template/format.hpp"
#include "source/template/object.hpp"

// The tree of a template. Its string views point into the template's text.
namespace kernsmith::source::templates {

using Names = std::set<std::string_view>;

struct Expression {
  enum class Kind {
    Literal,      ///< `value`
    Name,         ///< `name`
    List,         ///< The items.
    Tuple,        ///< The items.
    Dict,         ///< Key, value, key, value...
    Attribute,    ///< The object, and `name`.
    Subscript,    ///< The object and the key.
    Slice,        ///< The object, start, stop and step.
    Call,         ///< The callee, then arguments, the last of which are named by `words`.
    Filter,       ///< `name`; the input, then arguments as for a call.
    Test,         ///< As for a filter.
    Unary,        ///< `name` is `+`, `-` or `not`.
    Binary,       ///< `name` is an arithmetic operator, `~`, `and` or `or`.
    Comparison,   ///< A chain of operands, with the operators in `words`.
    Conditional,  ///< The condition, the result if it holds, and perhaps the other result.
  };

  Kind kind = Kind::Literal;
  int line = 0;
  int height = 1;
  std::string_view name;
  Object value;
  std::vector<Expression> operands;
  std::vector<std::string_view> words;
};

struct Statement;
using Block = std::vector<Statement>;

struct TextStatement {
  std::string_view text;
};

/// `{{ value }}`.
struct PrintStatement {
  Expression value;
  char suffix = 0;          ///< The `f` or `F` that follows directly in C code, or zero.
  bool might_be_c = false;  ///< Whether errors should say how to keep the braces for C.
};

/// `%(name)s` or `$name`.
struct PlaceholderStatement {
  std::string_view name;
  std::string_view spelling;
  FormatSpec format;
  char suffix = 0;
};

struct IfStatement {
  std::vector<Expression> conditions;
  std::vector<Block> branches;  ///< One more than the conditions if there is an `else`.
};

struct ForStatement {
  Expression target;
  Expression items;
  std::optional<Expression> condition;
  Block body;
  Block otherwise;
};

struct SetStatement {
  Expression target;
  std::optional<Expression> value;  ///< Without one, the value is the text of `body`.
  Block body;
};

struct MacroStatement {
  std::string_view name;
  std::vector<std::string_view> parameters;
  std::vector<Expression> defaults;  ///< Of the last parameters.
  Block body;
};

struct IncludeStatement {
  Expression file;
  bool ignore_missing = false;
  bool with_context = true;
};

/// `import` and `from`.
struct ImportStatement {
  struct Binding {
    std::string_view member;  ///< Empty for the whole file.
    std::string_view alias;
  };

  Expression file;
  std::vector<Binding> bindings;
  bool with_context = false;
};

struct Statement {
  int line;
  std::variant<TextStatement, PrintStatement, PlaceholderStatement, IfStatement, ForStatement, SetStatement,
               MacroStatement, IncludeStatement, ImportStatement>
      content;
};

struct Template {
  Block body;
  Names reads;                        ///< Names read outside C comments, apart from loop and macro variables.
  std::vector<std::string> includes;  ///< The files that it includes or imports by a literal name.
};

}  // namespace kernsmith::source::templates

#include "source/declaration.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kernsmith::source {
namespace {

bool is_class_key(const Token& token) {
  return token == "struct" || token == "class" || token == "union" || token == "enum";
}

// Past "<...>" if template arguments start at `index`.
std::size_t skip_template_arguments(const Tokens& tokens, std::size_t index) {
  const std::size_t close = at(tokens, index) == "<" ? closing_angle(tokens, index) : nowhere;
  return close == nowhere ? index : close + 1;
}

// Past a name such as "::a::b<c>::d".
std::size_t skip_qualified_name(const Tokens& tokens, std::size_t i) {
  for (i += at(tokens, i) == "::"; at(tokens, i).is_identifier(); ++i) {
    i = skip_template_arguments(tokens, i + 1 + (tokens[i] == "template"));
    if (at(tokens, i) != "::") break;
  }
  return i;
}

struct ClassHead {
  std::size_t tag = nowhere;
  Range body;
  std::size_t end = 0;
};

// Reads "struct Tag : Base { ... }" and its shorter forms from the class key at `i`.
ClassHead parse_class(const Tokens& tokens, std::size_t i) {
  ClassHead head;
  i += 1 + is_class_key(at(tokens, i + 1));
  while (skip_attribute(tokens, i) != i) i = skip_attribute(tokens, i);
  if (at(tokens, i).is_identifier()) head.tag = i;
  i = skip_qualified_name(tokens, i);
  i += at(tokens, i) == "final";
  if (at(tokens, i) == ":") {
    while (i < tokens.size() && tokens[i] != "{" && tokens[i] != ";") ++i;
  }
  if (at(tokens, i) == "{") head.body = {i, closing(tokens, i) + 1};
  head.end = head.body.empty() ? i : head.body.end;
  return head;
}

std::size_t skip_specifiers(const Tokens& tokens, Range range) {
  bool has_type = false;
  std::size_t i = range.begin;
  while (i < range.end) {
    const Token& token = tokens[i];
    if (skip_attribute(tokens, i) != i) {
      has_type |= token == "decltype" || token.text.find("typeof") != std::string::npos;
      i = skip_attribute(tokens, i);
    } else if (is_qualifier(token) || token.kind == Token::Literal) {
      ++i;
    } else if (is_type_keyword(token) || is_class_key(token)) {
      i = is_class_key(token) ? parse_class(tokens, i).end : i + 1;
      has_type = true;
    } else if (!has_type && (token.is_identifier() || token == "::")) {
      i = skip_qualified_name(tokens, i);
      has_type = true;
    } else {
      break;
    }
  }
  return std::min(i, range.end);
}

Declarator parse_declarator(const Tokens& tokens, Range range) {
  Declarator declarator{.range = range};
  const std::size_t equals = find_outside_brackets(tokens, range, "=");
  if (equals != nowhere) declarator.initializer = {equals + 1, range.end};
  for (std::size_t i = range.begin; i < std::min(equals, range.end); ++i) {
    const Token& token = tokens[i];
    if (skip_attribute(tokens, i) != i) {
      i = skip_attribute(tokens, i) - 1;
    } else if (token == "[" || (is_opening(token) && declarator.name != nowhere)) {
      declarator.is_array |= token == "[" && at(tokens, i - 1) != ")" && at(tokens, i - 1) != "]";
      i = closing(tokens, i);
    } else if (token == "*") {
      ++declarator.pointers;
    } else if (token == "&" || token == "&&") {
      declarator.is_reference = true;
    } else if (token == ":") {
      break;
    } else if (token.is_identifier() && !is_qualifier(token)) {
      declarator.name = i;
    }
  }
  return declarator;
}

struct Outline {
  std::size_t end = 0;
  std::size_t head = 0;  // Past any "template <...>".
  std::size_t name_at = nowhere;
  Range parameters;
  Range body;
};

// Whether the bracket at `open` holds constructor arguments or a declarator, as in "T x(3)" and "T (*f)(int)".
bool is_not_parameter_list(const Tokens& tokens, std::size_t open) {
  const Token& first = at(tokens, open + 1);
  return first.kind == Token::Number || first.kind == Token::Literal || first == "*" || first == "&" || first == "-";
}

// From the end of a function's parameters to the end of its declaration.
void finish_function(const Tokens& tokens, std::size_t limit, Outline& outline) {
  bool initializers = false;
  for (std::size_t i = outline.parameters.end + 1; i < limit; ++i) {
    initializers |= tokens[i] == ":";
    if (tokens[i] == ";") {
      outline.end = i + 1;
      return;
    }
    if (!is_opening(tokens[i])) continue;
    const std::size_t close = closing(tokens, i);
    if (tokens[i] == "{" && !(initializers && (tokens[i - 1].is_identifier() || tokens[i - 1] == ">"))) {
      outline.body = {i, close + 1};
      outline.end = close + 1;
      return;
    }
    i = close;
  }
}

Outline read_outline(const Tokens& tokens, Range range) {
  Outline outline{.end = range.end, .head = range.begin};
  bool may_be_function = true;
  std::size_t name = nowhere;
  for (std::size_t i = range.begin; i < range.end;) {
    const Token& token = tokens[i];
    if (token == ";" || token == "}") {
      outline.end = i + 1;
      break;
    }
    if (token == "typedef" || token == "using" || token == "=" || token == "[") {
      may_be_function &= skip_attribute(tokens, i) != i;
    }
    if (skip_attribute(tokens, i) != i) {
      i = skip_attribute(tokens, i);
    } else if (may_be_function && token == "template") {
      outline.head = i = skip_template_arguments(tokens, i + 1);
    } else if (may_be_function && token == "operator") {
      name = i;
      for (i += 2; i < range.end && tokens[i] != "(";) ++i;
    } else if (may_be_function && is_class_key(token)) {
      i = parse_class(tokens, i).end;
    } else if (may_be_function && token == "(" && name != nowhere && !is_not_parameter_list(tokens, i)) {
      outline.name_at = name;
      outline.parameters = {i + 1, closing(tokens, i)};
      finish_function(tokens, range.end, outline);
      break;
    } else if (is_opening(token)) {
      name = nowhere;
      i = closing(tokens, i) + 1;
    } else {
      name = token.is_identifier() && !is_type_keyword(token) ? i : nowhere;
      i = may_be_function && name != nowhere ? skip_template_arguments(tokens, i + 1) : i + 1;
    }
  }
  return outline;
}

void name_variables_and_types(Declaration& declaration, std::size_t head) {
  const Tokens& tokens = declaration.tokens;
  const Variables variables = parse_variables(tokens, {head, tokens.size() - (tokens.back() == ";")});
  for (std::size_t i = variables.specifiers.begin; i < variables.specifiers.end; ++i) {
    if (!is_class_key(tokens[i])) continue;
    const ClassHead type = parse_class(tokens, i);
    if (type.tag != nowhere && (!type.body.empty() || variables.declarators.empty())) {
      declaration.names.push_back(tokens[type.tag].text);
    }
    declaration.body = type.body;
    if (tokens[i] == "enum" && !type.body.empty()) {
      for (const Range item : split_at_commas(tokens, {type.body.begin + 1, type.body.end - 1})) {
        if (!item.empty()) declaration.names.push_back(tokens[item.begin].text);
      }
    }
    break;
  }
  for (const Declarator& declarator : variables.declarators) {
    if (declarator.name != nowhere) declaration.names.push_back(tokens[declarator.name].text);
  }
  const bool is_type = variables.declarators.empty() || declaration.has_specifier("typedef");
  if (!declaration.names.empty()) declaration.kind = is_type ? Declaration::Type : Declaration::Variable;
}

// The length of "namespace a::b {" or 'extern "C" {' at `i`; 0 if neither is there.
std::size_t scope_opening(const Tokens& tokens, std::size_t i) {
  if (tokens[i] == "extern" && at(tokens, i + 1).kind == Token::Literal) return at(tokens, i + 2) == "{" ? 3 : 0;
  std::size_t end = i + (tokens[i] == "inline");
  if (at(tokens, end) != "namespace") return 0;
  end = skip_qualified_name(tokens, end + 1);
  return at(tokens, end) == "{" ? end + 1 - i : 0;
}

}  // namespace

bool is_type_keyword(const Token& token) {
  static const Words words("void bool char short int long signed unsigned float double auto");
  return words(token);
}

bool is_qualifier(const Token& token) {
  static const Words words(
      "const volatile constexpr static extern inline register typedef typename mutable friend explicit virtual "
      "__restrict__ __restrict __inline__ __inline __device__ __host__ __global__ __constant__ __shared__ __managed__ "
      "__forceinline__ __noinline__ __grid_constant__ __kernel __global __local __constant __private");
  return words(token);
}

std::size_t skip_attribute(const Tokens& tokens, std::size_t index) {
  static const Words words(
      "__attribute__ __attribute __align__ alignas __declspec __launch_bounds__ __maxnreg__ __cluster_dims__ decltype "
      "typeof __typeof__ noexcept");
  if (at(tokens, index + 1) == "(" && words(at(tokens, index))) return closing(tokens, index + 1) + 1;
  return matches(tokens, index, "[ [") ? closing(tokens, index) + 1 : index;
}

Variables parse_variables(const Tokens& tokens, Range range) {
  Variables variables{.specifiers = {range.begin, skip_specifiers(tokens, range)}};
  for (const Range piece : split_at_commas(tokens, {variables.specifiers.end, range.end}, true)) {
    variables.declarators.push_back(parse_declarator(tokens, piece));
  }
  return variables;
}

std::vector<Variables> parse_parameters(const Declaration& function) {
  std::vector<Variables> parameters;
  if (function.parameters.size() == 1 && function.tokens[function.parameters.begin] == "void") return parameters;
  for (const Range piece : split_at_commas(function.tokens, function.parameters, true)) {
    parameters.push_back(parse_variables(function.tokens, piece));
    if (parameters.back().declarators.empty()) parameters.back().declarators.push_back({{piece.end, piece.end}});
  }
  return parameters;
}

bool Declaration::has_specifier(std::string_view word) const {
  return kind != Frame && find_outside_brackets(tokens, kind == Function ? Range{0, name_at} : all(), word) != nowhere;
}

void Declaration::refresh() {
  if (kind == Frame) return;
  *this = {.tokens = retokenize(tokens), .scope = scope, .also_uses = also_uses};
  if (tokens.empty()) return;
  const Outline outline = read_outline(tokens, all());
  is_template = outline.head > 0;
  const Token& first = at(tokens, outline.head);
  if (first == "static_assert" || matches(tokens, outline.head, "using namespace")) return;
  if (outline.name_at != nowhere) {
    kind = Function;
    names = {tokens[outline.name_at].text};
    name_at = outline.name_at;
    parameters = outline.parameters;
    body = outline.body;
  } else if (first == "using" || first == "namespace" || first == "concept") {
    kind = Type;
    names = {at(tokens, at(tokens, outline.head + 2) == "=" ? outline.head + 1 : tokens.size() - 2).text};
  } else {
    name_variables_and_types(*this, outline.head);
  }
}

Declarations split_declarations(const Tokens& tokens, Range range) {
  Declarations declarations;
  std::vector<std::string> scopes;
  for (std::size_t i = range.begin, end = 0; i < range.end; i = end) {
    Declaration declaration{.kind = Declaration::Frame, .scope = join(scopes, "")};
    const bool is_label = at(tokens, i + 1) == ":";
    if (const std::size_t length = scope_opening(tokens, i); length > 0) {
      end = i + length;
      closing(tokens, end - 1);
      const bool named = tokens[i] == "namespace" && length > 2;
      scopes.push_back(named ? replace_all(spell(tokens, {i + 1, end - 1}), " ", "") + "::" : "");
      if (named) declaration.names = {tokens[i + 1].text, tokens[end - 2].text};
    } else if (tokens[i] == "}") {
      if (scopes.empty()) reject(tokens[i], "this '}' closes nothing");
      scopes.pop_back();
      end = i + 1;
    } else if (tokens[i].kind == Token::Directive || is_label) {
      end = i + 1 + is_label;
    } else {
      declaration.kind = Declaration::Other;
      end = std::min(read_outline(tokens, {i, range.end}).end, range.end);
    }
    declaration.tokens.assign(tokens.begin() + i, tokens.begin() + end);
    declaration.refresh();
    declarations.push_back(std::move(declaration));
  }
  return declarations;
}

}  // namespace kernsmith::source

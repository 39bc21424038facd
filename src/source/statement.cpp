#include "source/statement.hpp"

#include "base/errors.hpp"
#include "source/declaration.hpp"
#include "source/limits.hpp"

namespace kernsmith::source {
namespace {

Statement parse(const Tokens& tokens, std::size_t i, int depth);

std::size_t add_child(Statement& parent, const Tokens& tokens, std::size_t i, int depth) {
  parent.children.push_back(parse(tokens, i, depth));
  return parent.children.back().range.end;
}

std::size_t read_header(Statement& statement, const Tokens& tokens, std::size_t open) {
  if (at(tokens, open) != "(") reject(at(tokens, open - 1), "expected '(' after '" + at(tokens, open - 1).text + "'");
  statement.header = {open + 1, closing(tokens, open)};
  return statement.header.end + 1;
}

// A chain of "else if" is read in a loop, so that its length is not a depth.
std::size_t read_if(Statement& statement, const Tokens& tokens, std::size_t i, int depth) {
  i = add_child(statement, tokens, read_header(statement, tokens, i + 1 + (at(tokens, i + 1) == "constexpr")), depth);
  while (matches(tokens, i, "else if")) {
    Statement next{.kind = Statement::If, .range = {i + 1, 0}};
    i = read_header(next, tokens, i + 2 + (at(tokens, i + 2) == "constexpr"));
    next.range.end = i = add_child(next, tokens, i, depth);
    statement.children.push_back(std::move(next));
  }
  return at(tokens, i) == "else" ? add_child(statement, tokens, i + 1, depth) : i;
}

Statement parse(const Tokens& tokens, std::size_t i, int depth) {
  const Token& first = at(tokens, i);
  if (++depth > max_statement_depth)
    reject(first, fmt::format("statements are nested more than {} deep", max_statement_depth));
  Statement statement{.range = {i, i}};
  if (first.kind == Token::Directive && (at(tokens, i + 1) == "for" || at(tokens, i + 1) == "while")) {
    statement = parse(tokens, i + 1, depth);
    statement.range.begin = i;
    return statement;
  }
  if (first == "{") {
    statement.kind = Statement::Block;
    const std::size_t close = closing(tokens, i);
    for (++i; i < close;) i = std::max(i + 1, add_child(statement, tokens, i, depth));
    i = close + 1;
  } else if (first == "if") {
    statement.kind = Statement::If;
    i = read_if(statement, tokens, i, depth);
  } else if (first == "for" || first == "while" || first == "switch") {
    statement.kind = first == "switch" ? Statement::Switch : Statement::Loop;
    i = add_child(statement, tokens, read_header(statement, tokens, i + 1), depth);
  } else if (first == "do") {
    statement.kind = Statement::Loop;
    i = read_header(statement, tokens, add_child(statement, tokens, i + 1, depth) + 1) + 1;
  } else {
    const bool is_label = first == "case" || (first.is_identifier() && at(tokens, i + 1) == ":");
    if (is_label || first.kind == Token::Directive) statement.kind = Statement::Label;
    while (i < tokens.size() && first.kind != Token::Directive && tokens[i] != (is_label ? ":" : ";") &&
           tokens[i] != "}") {
      i = is_opening(tokens[i]) ? closing(tokens, i) + 1 : i + 1;
    }
    i += i < tokens.size() && tokens[i] != "}";
  }
  statement.range.end = std::min(i, tokens.size());
  return statement;
}

}  // namespace

Statement parse_statement(const Tokens& tokens, std::size_t index) { return parse(tokens, index, 0); }

bool is_assignment(const Token& token) {
  static const Words words("= += -= *= /= %= &= |= ^= <<= >>=");
  return words(token);
}

bool is_unary(const Tokens& tokens, std::size_t index) {
  const Token& before = at(tokens, index - 1);
  if (before == ")") return at(tokens, index - 2) == "*" || is_type_keyword(at(tokens, index - 2));
  return before == "return" || (before.kind == Token::Punctuator && before != "]" && before != "++" && before != "--");
}

bool is_pure(const Tokens& tokens, Range range) {
  static const Words harmless(
      "get_global_id get_global_size get_local_id get_local_size get_group_id get_num_groups min max sizeof size_t "
      "uint __mul24 __umul24 mul24 mad24");
  for (std::size_t i = range.begin; i < range.end; ++i) {
    const Token& token = tokens[i];
    const Token& before = at(tokens, i - 1);
    if (token == "[" || token == "{" || token == "->" || token == "++" || token == "--") return false;
    if ((token == "*" || token == "&") && is_unary(tokens, i)) return false;
    if (token != "(" || i == range.begin || is_type_keyword(before) || harmless(before)) continue;
    if (before.is_identifier() || (before == ">" && !matches(tokens, i - 4, "static_cast <"))) return false;
  }
  return true;
}

}  // namespace kernsmith::source

#include "formula/lexer.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "formula/expression.hpp"

namespace kernsmith::formula {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::size_t number_length(std::string_view text) {
  const auto past_digits = [&](std::size_t at) { return std::min(text.find_first_not_of(digits, at), text.size()); };
  const auto has = [&](std::size_t at, std::string_view any) {
    return at < text.size() && any.find(text[at]) != std::string_view::npos;
  };
  std::size_t end = past_digits(0);
  if (has(end, ".")) end = past_digits(end + 1);
  if (const std::size_t exponent = end + 1 + has(end + 1, "+-"); has(end, "eE") && has(exponent, digits))
    end = past_digits(exponent);
  return end + has(end, "j");
}

std::size_t symbol_length(std::string_view text) {
  for (const std::string_view symbol :
       {"...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/="}) {
    if (text.starts_with(symbol)) return symbol.size();
  }
  return std::string_view("+-*/%@^&|~<>=()[],:;").find(text[0]) != std::string_view::npos ? 1 : 0;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int depth = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const char first = rest[0];
    if (first == '\n' && depth == 0) tokens.push_back({Token::Symbol, ";", at});
    if (first == ' ' || first == '\t' || first == '\r' || first == '\n' || first == '#') {
      at += first == '#' ? std::min(rest.find('\n'), rest.size()) : 1;
      continue;
    }
    const bool is_number = is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]));
    const Token::Kind kind = is_number ? Token::Number : is_letter(first) ? Token::Name : Token::Symbol;
    const auto word_end = std::find_if(rest.begin(), rest.end(), [](char c) { return !is_letter(c) && !is_digit(c); });
    const std::size_t length = is_number             ? number_length(rest)
                               : kind == Token::Name ? word_end - rest.begin()
                                                     : symbol_length(rest);
    if (length == 0) {
      throw ArgumentError(point_at(text, at,
                                   first == '.' ? "there are no attributes; write sum(x) or transpose(x)"
                                                : "this character has no meaning in a formula"));
    }
    depth += (first == '(' || first == '[') - (first == ')' || first == ']');
    tokens.push_back({kind, rest.substr(0, length), at});
    at += length;
  }
  tokens.push_back({Token::End, "", text.size()});
  return tokens;
}

std::string point_at(std::string_view text, std::size_t offset, std::string_view message) {
  const std::size_t line_start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  const std::size_t begin = std::max(line_start, offset - std::min<std::size_t>(offset, 60));
  std::string shown(text.substr(begin, std::min(text.find('\n', offset), offset + 40) - begin));
  std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, ' ');
  return fmt::format("{}\n  {}\n  {:>{}}", message, shown, '^', offset - begin + 1);
}

}  // namespace kernsmith::formula

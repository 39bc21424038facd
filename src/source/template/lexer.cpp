#include "source/template/lexer.hpp"

#include <charconv>

#include "source/template/characters.hpp"
#include "source/template/limits.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

// Takes trailing letters too, so that C's `1.0f` is one bad token.
std::size_t number_end(std::string_view text, std::size_t at) {
  const bool is_hex = text.substr(at).starts_with("0x") || text.substr(at).starts_with("0X");
  const bool is_subscript = text[at - 1] == '.';
  at = skip(text, at, is_name_part);
  if (is_hex || is_subscript) return at;
  if (char_at(text, at) == '.' && is_digit(char_at(text, at + 1))) at = skip(text, at + 1, is_name_part);
  if (to_lower(text[at - 1]) == 'e' && is_one_of(char_at(text, at), "+-") && is_digit(char_at(text, at + 1))) {
    at = skip(text, at + 1, is_name_part);
  }
  return at;
}

// Beyond the text if the string does not end.
std::size_t string_end(std::string_view text, std::size_t at) {
  const char quote = text[at++];
  while (at < text.size() && text[at] != quote) at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

template <class T, class... Base>
T read_number(std::string_view token, std::string_view digits, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
  if (error == std::errc::result_out_of_range) fail_unsupported(fmt::format("the number {}, beyond 64 bits,", token));
  if (error != std::errc() || end != digits.data() + digits.size()) fail<Problem>("'{}' is not a Jinja number", token);
  return value;
}

Object number_value(std::string_view token) {
  std::string digits(token);
  std::erase(digits, '_');
  const char mark = digits[0] == '0' ? to_lower(char_at(digits, 1)) : '\0';
  if (is_one_of(mark, "xob")) {
    const int base = mark == 'x' ? 16 : mark == 'o' ? 8 : 2;
    return make_integer(read_number<std::int64_t>(token, digits.substr(2), base));
  }
  if (digits.find_first_of(".eE") != std::string::npos) return make_float(read_number<double>(token, digits));
  const auto value = read_number<std::int64_t>(token, digits, 10);
  if (digits[0] == '0' && value != 0) fail<Problem>("'{}' is not a Jinja number; octal starts with 0o", token);
  return make_integer(value);
}

Object string_value(std::string_view body) {
  constexpr std::string_view escapes = "\\'\"abfnrtv";
  constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
  std::string text;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at] != '\\') {
      text += body[at];
    } else if (const char c = body[++at]; is_one_of(c, escapes)) {
      text += meanings[escapes.find(c)];
    } else if (is_one_of(c, "01234567xuUN") || (c & 0x80) != 0) {
      fail_unsupported("a string escape by character code");
    } else if (c != '\n') {
      text += {'\\', c};
    }
  }
  return make_text(std::move(text));
}

// Follows the brackets in `awaited`. False for a symbol that no tag can hold here.
bool accept_symbol(char symbol, std::string& awaited, bool is_statement) {
  constexpr std::string_view opening = "([{";
  constexpr std::string_view closing = ")]}";
  if (is_one_of(symbol, opening)) {
    awaited += closing[opening.find(symbol)];
    // Deeper than the parser's limit, which has the better message.
    return std::ssize(awaited) <= std::ptrdiff_t{4} * max_nesting;
  }
  if (is_one_of(symbol, closing)) {
    if (!awaited.ends_with(symbol)) return false;
    awaited.pop_back();
  }
  return symbol != ';' && symbol != '\\' && (symbol != ',' || is_statement || !awaited.empty());
}

}  // namespace

std::optional<Tag> read_tag(std::string_view text, std::size_t at, int line) {
  const bool is_statement = text[at + 1] == '%';
  const std::string_view closer = is_statement ? "%}" : "}}";
  Tag tag;
  at += 2;
  tag.trims_before = char_at(text, at) == '-';
  if (is_one_of(char_at(text, at), "+-")) ++at;
  for (std::string awaited; at < text.size();) {
    const char c = text[at];
    const std::size_t mark = c == '-' || (c == '+' && is_statement) ? 1 : 0;
    if (awaited.empty() && text.substr(at + mark).starts_with(closer)) {
      tag.tokens.push_back({Token::Kind::End, {}, line});
      tag.trims_after = c == '-';
      tag.end = at + mark + closer.size();
      return tag;
    }
    auto kind = Token::Kind::Symbol;
    std::size_t end = at + 1;
    if (is_name_start(c)) {
      kind = Token::Kind::Name;
      end = skip(text, at, is_name_part);
    } else if (is_digit(c)) {
      kind = Token::Kind::Number;
      end = number_end(text, at);
    } else if (c == '"' || c == '\'') {
      kind = Token::Kind::String;
      end = string_end(text, at);
    } else if (is_one_of(c, "*/=!<>") && char_at(text, end) == (is_one_of(c, "*/") ? c : '=')) {
      ++end;
    } else if (!accept_symbol(c, awaited, is_statement)) {
      break;
    }
    const std::string_view spelling = text.substr(at, end - at);
    if (!is_space(c)) tag.tokens.push_back({kind, spelling, line});
    line += count_newlines(spelling);
    at = end;
  }
  return std::nullopt;
}

Object literal_value(const Token& token) {
  if (token.kind == Token::Kind::Number) return number_value(token.text);
  return string_value(token.text.substr(1, token.text.size() - 2));
}

}  // namespace kernsmith::source::templates

#pragma once

#include <algorithm>
#include <string_view>

// Unlike <cctype>, these do not follow the locale of the host program.
namespace kernsmith::source::templates {

constexpr std::string_view whitespace = " \t\n\r\f\v\x1c\x1d\x1e\x1f";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_name_start(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
constexpr bool is_name_part(char c) { return is_name_start(c) || is_digit(c); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || (c >= '\x1c' && c <= '\x1f'); }
constexpr bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

/// Zero outside the text, on either side.
constexpr char char_at(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

/// The first position from `at` on whose character fails `test`.
template <class Test>
constexpr std::size_t skip(std::string_view text, std::size_t at, Test test) {
  while (at < text.size() && test(text[at])) ++at;
  return at;
}

/// The identifier that starts at `at`; empty if none does.
constexpr std::string_view name_at(std::string_view text, std::size_t at) {
  if (!is_name_start(char_at(text, at))) return {};
  return text.substr(at, skip(text, at, is_name_part) - at);
}

/// Whether `word` is one of `words`, which have one space between them.
constexpr bool is_listed(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

constexpr std::string_view strip_left(std::string_view text, std::string_view set = whitespace) {
  return text.substr(std::min(text.find_first_not_of(set), text.size()));
}

constexpr std::string_view strip_right(std::string_view text, std::string_view set = whitespace) {
  return text.substr(0, text.find_last_not_of(set) + 1);
}

inline int count_newlines(std::string_view text) {
  int count = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++count;
  return count;
}

}  // namespace kernsmith::source::templates

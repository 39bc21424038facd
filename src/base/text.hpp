#pragma once

#include <cstdint>
#include <kernsmith/dtype.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace kernsmith {

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

std::string_view trim(std::string_view text);

/// The non-empty pieces between any of the characters in `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

template <class Range>
std::string join(const Range& pieces, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& piece : pieces) {
    if (!first) text += separator;
    text += piece;
    first = false;
  }
  return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// Whether text that starts with `head` is UTF-16, by its byte-order mark or by the zeros between its first letters.
bool is_utf16(std::string_view head);

/// Without a byte-order mark, in UTF-8 if it was UTF-16, and with "\n" for every line ending.
std::string normalize_text(std::string bytes);

/// With '?' for each control character, and each byte that is not part of a UTF-8 character.
std::string printable(std::string_view text);

/// Printable, and safe in the text and the quoted attributes of HTML and SVG.
std::string escape_markup(std::string_view text);

/// Lines with their cells in columns. The first `text_columns` are flush left, and the others flush right.
std::string format_table(const std::vector<std::vector<std::string>>& lines, std::size_t text_columns);

/// Such as "1 step" or "2 steps".
std::string format_count(std::uint64_t count, std::string_view noun, std::string_view ending = "s");

/// Such as "12.3 us" or "1.5 s".
std::string format_seconds(double seconds);

/// Such as "512 B" or "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);

/// As NumPy prints it: "(3, 4)", "(3,)" or "()".
std::string format_shape(const Shape& shape);

}  // namespace kernsmith

#include "io/table/preamble.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace kernsmith::io {
namespace {

/// Counts a letter beyond ASCII by its first byte in UTF-8; the blocks of signs and currencies are left out.
bool is_letter(unsigned char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= 0xc3 && c <= 0xed && c != 0xe2);
}

/// "x1" and "2theta" are names; "1O", "<0.5", "12 kg" and "NA" are faulty numbers.
bool is_name(std::string_view cell, Notation notation) {
  if (cell.empty() || is_missing_value(cell) || parse_number(cell, notation)) return false;
  for (const std::string_view truth : {"true", "True", "TRUE", "false", "False", "FALSE"}) {
    if (cell == truth) return false;
  }
  const auto digits = std::ranges::count_if(cell, is_digit);
  if (digits == 0) {
    // Without a letter, only a rule such as "=====" is safe to skip: the rest may be digits of another script.
    const bool arabic_digit = cell.size() > 1 && cell[0] == '\xd9' && (cell[1] & 0xf0) == 0xa0;
    const bool ascii = std::ranges::all_of(cell, [](unsigned char c) { return c < 0x80; });
    return ascii || (std::ranges::any_of(cell, is_letter) && !arabic_digit);
  }
  // A letter typed for the digit that it resembles.
  if (cell.size() > 2 && cell.find_first_of("Ool") == 0 && cell[1] == notation.decimal) return false;
  if (std::ranges::find_if(cell, is_letter) < std::ranges::find_if(cell, is_digit)) return true;
  return std::ranges::count_if(cell, is_letter) > digits + 3;
}

struct Census {
  std::size_t filled = 0;
  std::size_t names = 0;
  std::size_t numbers = 0;
  bool starts_with_name = false;

  Census(const Line& line, const Dialect& dialect, bool by_words = false) {
    const std::string word_ends = std::string(" \t\"") + dialect.separator;
    for (const std::string_view cell :
         by_words ? split(line.text, word_ends) : cells_of(line.text, dialect.separator)) {
      if (cell.empty()) continue;
      const bool name = is_name(cell, dialect.notation);
      if (filled++ == 0) starts_with_name = name;
      names += name;
      numbers += parse_number(cell, {.decimal = '.'}) || parse_number(cell, {.decimal = ','});
    }
  }

  bool is_text() const { return names > 0 && numbers == 0; }
};

}  // namespace

bool is_missing_value(std::string_view cell) {
  constexpr std::string_view words[] = {"NA",   "na",   "N/A",  "n/a",  "n.a.", "<NA>",    "NULL",   "null",
                                        "Null", "None", "none", "NONE", "nil",  "missing", "n.d.",   "ND",
                                        "?",    "-",    "--",   ".",    "\\N",  "\u2013",  "\u2014", "\u2212"};
  // Fortran fills a field that is too narrow with stars.
  const bool stars = !cell.empty() && cell.size() < 25 && cell.find_first_not_of('*') == std::string_view::npos;
  return stars || is_spreadsheet_error(cell) || std::ranges::count(words, cell) > 0;
}

const Line* find_faulty_row(const Lines& lines, const Dialect& dialect, std::size_t columns) {
  const Line* faulty = nullptr;
  bool header_below = false;
  for (auto line = lines.preamble.rbegin(); line != lines.preamble.rend(); ++line) {
    // In a single column, a row such as "about 5" has no other cell to give it away.
    const Census census(*line, dialect, columns == 1);
    const bool unlike_a_row = census.filled != columns && census.numbers < columns;
    const bool title = census.starts_with_name ? header_below || unlike_a_row
                                               : header_below && census.names > 0 && census.filled != columns;
    if (!census.is_text() && !title) faulty = &*line;
    header_below |= census.is_text() && census.filled >= columns;
  }
  return faulty;
}

std::string preamble_doubt(const Lines& lines, const Dialect& dialect, std::size_t columns) {
  if (lines.preamble.empty()) return {};
  const Line& last = lines.preamble.back();
  const auto with_digits = static_cast<std::size_t>(
      std::ranges::count_if(lines.preamble, [](const Line& line) { return std::ranges::any_of(line.text, is_digit); }));
  if (with_digits > 2 && with_digits > lines.rows.size() && std::ranges::any_of(last.text, is_digit)) {
    return fmt::format("lines {} to {} are skipped as a title, and hold more lines with digits than the table does",
                       lines.preamble.front().number, last.number);
  }
  // Names may have blanks in them, and an index column may have no name.
  const std::size_t names = Census(last, dialect).filled;
  if (dialect.separator == ' ' || names < 2 || names == columns ||
      cells_of(last.text, dialect.separator).size() == columns) {
    return {};
  }
  return fmt::format("line {}: {} names {} columns, but the rows have {}", last.number, excerpt(last.text), names,
                     columns);
}

}  // namespace kernsmith::io

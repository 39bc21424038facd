#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernsmith::io {

struct Line {
  std::size_t number;  ///< From 1, as an editor counts.
  std::string_view text;
};

/// A table's text without its comments and empty rows.
struct Lines {
  std::vector<Line> preamble;              ///< Those above the first that is all numbers.
  std::vector<Line> rows;                  ///< The rest.
  std::optional<char> declared_separator;  ///< By Excel's "sep=;".
};

using Cells = std::vector<std::string_view>;

/// `text` has "\n" for every line ending, and outlives the result.
Lines find_lines(std::string_view text, std::optional<char> separator);

/// Fills `cells`, without their quotes and padding, and without the empty ones at the end. ' ' is any run of blanks.
void split_cells(std::string_view line, char separator, Cells& cells);

inline Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

/// Whether `cell` is one of the errors that a spreadsheet leaves in place of a number, such as "#DIV/0!".
bool is_spreadsheet_error(std::string_view cell);

/// In quotes for a message, shortened and without control characters.
std::string excerpt(std::string_view text);

}  // namespace kernsmith::io

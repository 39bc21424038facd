#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernsmith::scattering {

enum class Mark { Absent, PerhapsThousands, Decimal };

/// A line of column text, with the numbers that it starts with.
struct Line {
  std::size_t number;
  std::string_view text;
  std::size_t indent = 0;              ///< The empty cells that it starts with, which count for nothing below.
  std::vector<double> values = {};     ///< Up to the first cell that is no number.
  std::size_t cells = 0;               ///< Without the empty ones.
  std::vector<std::size_t> gaps = {};  ///< The places of the empty cells among the values.
  bool has_tabs = false;               ///< As its separators. Several in a row may only align columns.
  std::size_t fractions = 0;           ///< The numbers that are not written as integers.
  std::array<Mark, 2> marks = {};      ///< The point and the comma.
  /// Whether it would be a row if the other mark were the decimal one, or if thousands marks were allowed.
  bool is_row_otherwise = false;

  bool is_row() const { return values.size() >= 2; }
  bool is_like(const Line& row) const {
    return values.size() == row.values.size() && (gaps == row.gaps || (has_tabs && row.has_tabs)) &&
           (cells == values.size()) == (row.cells == values.size());
  }
};

/// Replaces the spaces that do not break. Where all of a line's may mark thousands, they become a mark that can mean
/// nothing else.
std::string with_plain_spaces(std::string_view text);

/// Without those that are empty. With `decimal`, numbers may have thousands marks.
std::vector<Line> lines_of(std::string_view text, std::optional<char> decimal);

}  // namespace kernsmith::scattering

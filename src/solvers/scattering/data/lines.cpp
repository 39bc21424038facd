#include "solvers/scattering/data/lines.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/table/numbers.hpp"

namespace kernsmith::scattering {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::string_view hard_space = "\u00a0";

bool is_between_groups(std::string_view before, std::string_view after) {
  const std::size_t start = before.find_last_not_of("0123456789") + 1, digits = before.size() - start;
  return digits >= 1 && digits <= 3 && (start == 0 || before[start - 1] != '.') &&
         std::min(after.find_first_not_of("0123456789"), after.size()) == 3;
}

std::optional<double> number_in(std::string_view cell, io::Notation notation) {
  const std::optional<double> plain = io::parse_plain<double>(cell);
  if (plain && (!notation.thousands || notation.decimal == '.')) return plain;
  if (!notation.thousands && cell.find(notation.decimal) == std::string_view::npos) notation.decimal = '.';
  const std::optional<io::Number> number = io::parse_number(cell, notation);
  return number ? io::to_element<double>(*number) : std::nullopt;
}

// A spreadsheet's #N/A or #DIV/0! is no comment.
std::string_view without_comment(std::string_view text) {
  for (std::size_t mark = text.find('#'); mark != std::string_view::npos; mark = text.find('#', mark + 1)) {
    const auto is_next = [&](std::string_view word) { return text.substr(mark + 1).starts_with(word); };
    if (std::ranges::none_of(split("N/A DIV/0! VALUE! REF! NUM! NAME?", " "), is_next))
      return trim(text.substr(0, mark));
  }
  return text;
}

Mark use_of(char mark, std::string_view number) {
  number.remove_prefix(number.starts_with('-'));
  const std::size_t at = number.find(mark);
  if (at == std::string_view::npos) return Mark::Absent;
  const bool fits = at >= 1 && at <= 3 && number[0] != '0' && number.size() == at + 4 &&
                    std::ranges::all_of(number.substr(at + 1), io::is_digit);
  return fits ? Mark::PerhapsThousands : Mark::Decimal;
}

// Between the `marks` that stand outside quotes.
Cells fields_of(std::string_view text, std::string_view marks) {
  Cells fields;
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    is_quoted ^= i < text.size() && text[i] == '"';
    if (i < text.size() && (is_quoted || marks.find(text[i]) == std::string_view::npos)) continue;
    fields.push_back(trim(text.substr(start, i - start)));
    start = i + 1;
  }
  return fields;
}

// A comma is no separator if something else stands between the first two numbers.
std::string_view separators_of(std::string_view text, std::optional<char> decimal) {
  const auto has = [&](char mark) { return text.find(mark) != std::string_view::npos; };
  if ((has(';') || has('|')) && fields_of(text, ";|").size() > 1) return ";|";
  const std::string_view blank = has('\t') ? "\t" : " ";
  if (!has(',') || (decimal == ',' && !has('"'))) return blank;
  Cells words = fields_of(text, " \t");
  std::erase(words, "");
  const auto is_edge = [](char c) { return io::is_digit(c) || c == '"'; };
  const bool has_blanks = words.size() > 1 && is_edge(words[0].back()) && (is_edge(words[1][0]) || words[1][0] == '-');
  // Such as "0.01,2 500.5".
  const std::string_view first = words.empty() ? "" : words[0];
  const bool starts_with_two =
      fields_of(first, ",").size() > 1 && (first[0] == '"' || first.find('.') < first.find(','));
  return (!has_blanks || starts_with_two) && fields_of(text, ",").size() > 1 ? "," : blank;
}

Cells cells_in(std::string_view text, std::string_view separators, io::Notation notation) {
  Cells cells;
  for (const std::string_view field : fields_of(text, separators)) {
    // A space may mark thousands, and then no guess is made.
    const bool is_whole =
        field.find_first_of(" \t") == std::string_view::npos || io::is_grouped_number(field, notation.decimal);
    for (std::string_view cell : is_whole ? Cells{field} : fields_of(field, " \t")) {
      if (cell.empty() && (!is_whole || separators == " ")) continue;
      if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') cell = trim(cell.substr(1, cell.size() - 2));
      cells.push_back(cell);
    }
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  cells.erase(cells.begin(), std::ranges::find_if(cells, [](std::string_view cell) { return !cell.empty(); }));
  return cells;
}

void read_cells(Line& line, std::optional<char> decimal) {
  const std::string_view text = without_comment(line.text), separators = separators_of(text, decimal);
  const io::Notation notation{decimal.value_or(separators == "," ? '.' : ','), decimal.has_value()};
  const Cells cells = cells_in(text, separators, notation);
  line.cells = cells.size() - std::ranges::count(cells, "");
  line.has_tabs = separators == "\t";
  bool has_words = false;
  std::size_t otherwise = 0;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (cells[at].empty()) continue;
    const std::optional<double> value = number_in(cells[at], notation);
    has_words |= !value;
    otherwise += value || number_in(cells[at], {'.', true}) || number_in(cells[at], {',', true});
    if (!value) continue;
    while (!has_words && line.values.size() + line.gaps.size() < at)
      line.gaps.push_back(line.values.size() + line.gaps.size());
    if (!has_words) line.values.push_back(*value);
    for (int i = 0; i < 2; ++i) line.marks[i] = std::max(line.marks[i], use_of(".,"[i], cells[at]));
    line.fractions += cells[at].find_first_of(".,eE") != std::string_view::npos;
  }
  line.is_row_otherwise = has_words && otherwise >= 2 && otherwise == line.cells;
}

}  // namespace

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, std::min(text.find('\n', start), text.size() - 1) + 1 - start);
    bool are_marks = true;
    for (std::size_t at = line.find(hard_space); at != line.npos && are_marks; at = line.find(hard_space, at + 1))
      are_marks = is_between_groups(line.substr(0, at), line.substr(at + hard_space.size()));
    plain += replace_all(std::string(line), hard_space, are_marks ? "'" : " ");
    start += line.size();
  }
  return plain;
}

std::vector<Line> lines_of(std::string_view text, std::optional<char> decimal) {
  std::vector<Line> lines;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    if (const std::string_view own = trim(line); !own.empty())
      read_cells(lines.emplace_back(Line{number, own, line.find_first_not_of("\t,;|")}), decimal);
    start = end + 1;
  }
  return lines;
}

}  // namespace kernsmith::scattering

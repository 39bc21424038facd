// Text as instruments write it: any header, a block of rows, and perhaps a footer.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "io/table/numbers.hpp"
#include "solvers/scattering/data/column_names.hpp"
#include "solvers/scattering/data/readers.hpp"

namespace kernsmith::scattering {
namespace {

// A header may have a few lines of numbers too, but not this many that are alike.
constexpr std::size_t least_block = 3;

enum class Mark { Absent, PerhapsThousands, Decimal };

struct Line {
  std::size_t number;
  std::string_view text;
  std::vector<double> values = {};  ///< Up to the first cell that is no number.
  std::size_t cells = 0;
  std::size_t fractions = 0;       ///< The numbers that are not written as integers.
  std::array<Mark, 2> marks = {};  ///< The point and the comma.

  bool is_row() const { return values.size() >= 2; }
  bool is_like(const Line& row) const {
    return values.size() == row.values.size() && (cells == values.size()) == (row.cells == values.size());
  }
};

std::optional<double> number_in(std::string_view cell, io::Notation notation) {
  const std::optional<double> plain = io::parse_plain<double>(cell);
  if (plain && (!notation.thousands || notation.decimal == '.')) return plain;
  if (cell.size() > 2 && cell.front() == '"' && cell.back() == '"') cell = cell.substr(1, cell.size() - 2);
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

// Whether something else than a comma is between its numbers, so that a comma is a decimal mark.
bool has_other_separator(std::string_view text) {
  if (text.find_first_of(";|") != std::string_view::npos) return true;
  if (text.find(',') == std::string_view::npos) return false;
  const std::vector<std::string_view> words = split(text, " \t");
  return words.size() > 1 && io::is_digit(words[0].back()) && (io::is_digit(words[1][0]) || words[1][0] == '-');
}

Mark use_of(char mark, std::string_view number) {
  number.remove_prefix(number.starts_with('-'));
  const std::size_t at = number.find(mark);
  if (at == std::string_view::npos) return Mark::Absent;
  const bool fits = at >= 1 && at <= 3 && number[0] != '0' && number.size() == at + 4 &&
                    std::ranges::all_of(number.substr(at + 1), io::is_digit);
  return fits ? Mark::PerhapsThousands : Mark::Decimal;
}

void read_cells(Line& line, std::optional<char> decimal) {
  std::string_view text = without_comment(line.text);
  const bool keeps_commas = decimal == ',' || has_other_separator(text);
  const io::Notation notation{decimal.value_or(keeps_commas ? ',' : '.'), decimal.has_value()};
  const std::string_view marks = keeps_commas ? ";|" : ",;|";
  // Between stronger separators, a space may mark thousands.
  const std::string_view blanks = decimal && text.find_first_of(";|\t") != std::string_view::npos ? "\t" : " \t";
  while (!text.empty() && marks.find(text.back()) != std::string_view::npos)
    text = trim(text.substr(0, text.size() - 1));
  const auto add = [&](std::string_view cell) {
    const std::optional<double> value = number_in(trim(cell), notation);
    if (value && line.values.size() == line.cells) line.values.push_back(*value);
    ++line.cells;
    for (int i = 0; i < 2 && value; ++i) line.marks[i] = std::max(line.marks[i], use_of(".,"[i], cell));
    line.fractions += value && cell.find_first_of(".,eE") != std::string_view::npos;
  };
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(marks, start), text.size());
    const std::vector<std::string_view> words = split(text.substr(start, end - start), blanks);
    if (words.empty()) add("");
    std::ranges::for_each(words, add);
    start = end + 1;
  }
}

// Without those that are empty.
std::vector<Line> lines_of(std::string_view text, std::optional<char> decimal) {
  std::vector<Line> lines;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (const std::string_view own = trim(text.substr(start, end - start)); !own.empty())
      read_cells(lines.emplace_back(Line{number, own}), decimal);
    start = end + 1;
  }
  return lines;
}

// The first row of the first block that is long enough; or else of the last one, however short.
std::size_t first_row(const std::vector<Line>& lines) {
  std::size_t first = lines.size(), run = 0;
  for (std::size_t i = 0; i < lines.size() && run < least_block; ++i) {
    if (run > 0 && lines[i].is_like(lines[first])) {
      ++run;
    } else if (lines[i].is_row()) {
      first = i, run = 1;
    } else if (lines[i].cells > 0) {
      run = 0;
    }
  }
  if (first == lines.size()) fail<io::Refusal>("it has no rows of at least two numbers, and is neither XML nor HDF5");
  return first;
}

[[noreturn]] void refuse_line(const Line& line, const Line& row) {
  fail<io::Refusal>("line {} is '{:.60}'; expected {} numbers, as in line {}. Start it with # to have it skipped",
                    line.number, printable(line.text), row.values.size(), row.number);
}

// So that a faulty row cannot pass for a header or a footer, with the rows beyond it.
std::vector<const Line*> rows_from(const std::vector<Line>& lines, std::size_t first) {
  const Line& model = lines[first];
  const auto starts_like_q = [](const Line& line) {
    return !line.values.empty() && line.values[0] != std::floor(line.values[0]);
  };
  for (std::size_t i = first; i-- > 0;) {
    if (starts_like_q(lines[i]) &&
        (lines[i].is_like(model) || (i + 1 == first && lines[i].values[0] < model.values[0])))
      refuse_line(lines[i].is_like(model) ? lines[i + 1] : lines[i], model);
  }
  if (first > 0 && lines[first - 1].cells >= model.cells && lines[first - 1].cells <= model.cells + 1 &&
      lines[first - 1].fractions + 1 >= std::max<std::size_t>(model.cells, 2)) {
    refuse_line(lines[first - 1], model);
  }
  std::vector<const Line*> rows;
  const Line* footer = nullptr;
  for (const Line& line : std::span(lines).subspan(first)) {
    if (line.cells == 0) continue;
    if (line.is_like(model)) {
      if (footer != nullptr) refuse_line(*footer, model);
      rows.push_back(&line);
    } else if (footer == nullptr) {
      if (!line.values.empty() || io::is_digit(line.text[0])) refuse_line(line, model);
      footer = &line;
    }
  }
  return rows;
}

// Some instruments mix both decimal marks, so only one that always stands before three digits is refused.
void check_decimal_marks(const std::vector<const Line*>& rows) {
  const auto clearest = [&](int i) {
    return std::ranges::max(rows, {}, [&](const Line* row) { return row->marks[i]; });
  };
  for (int i = 0; i < 2; ++i) {
    if (clearest(i)->marks[i] == Mark::PerhapsThousands && clearest(1 - i)->marks[1 - i] == Mark::Decimal)
      fail<io::Refusal>("the '{}' in line {} seems to mark thousands; name the decimal mark with the decimal option",
                        ".,"[i], clearest(i) -> number);
  }
}

std::vector<double>* place_of(Column column, Data& data) {
  switch (column) {
    case Column::Q: return &data.points.q;
    case Column::Qy: return &data.points.qy;
    case Column::Intensity: return &data.intensity;
    case Column::Uncertainty: return &data.uncertainty;
    case Column::Dq:
    case Column::DqFullWidth: return &data.points.dq;
    case Column::DqTangential: return &data.points.dq_tangential;
    case Column::SlitLength: return &data.points.slit_length;
    case Column::SlitWidth: return &data.points.slit_width;
    default: return nullptr;
  }
}

void doubt_curve(const Points& points, const std::vector<const Line*>& rows, std::vector<std::string>& doubts) {
  std::size_t wide = 0;
  for (std::size_t i = 0; i < points.dq.size(); ++i) wide += points.dq[i] > points.q[i];
  if (2 * wide > points.q.size())
    doubts.emplace_back(
        "its dq is mostly above its q; if that column is something else, name the columns with the columns option");
  for (std::size_t i = 2; i < rows.size(); ++i) {
    if (rows[i]->number == rows[i - 1]->number + 1 || points.q[i] >= points.q[i - 1] ||
        points.q[i - 1] < points.q[i - 2])
      continue;
    doubts.push_back(
        fmt::format("q starts anew after a gap, in line {}; all rows are taken as one curve", rows[i]->number));
    break;
  }
}

}  // namespace

Data read_columns(std::string_view text, const DataOptions& options, std::vector<std::string>& doubts) {
  const std::vector<Line> lines = lines_of(text, options.decimal);
  const std::size_t first = first_row(lines);
  std::vector<const Line*> rows = rows_from(lines, first);
  if (!options.decimal) check_decimal_marks(rows);
  std::vector<std::string_view> header;
  Data data;
  for (const Line& line : std::span(lines).first(first)) {
    header.push_back(line.text);
    if (line.text.starts_with("LABEL:")) data.title = printable(trim(line.text.substr(6)));
  }
  std::vector<Column> columns = name_columns(header, lines[first].cells, options, doubts);
  std::vector<std::string_view> around;
  for (const Line* line = rows.back() + 1; line != lines.data() + lines.size(); ++line) around.push_back(line->text);
  around.insert(around.end(), header.begin(), header.end());
  // Words may follow the numbers.
  for (; columns.size() > lines[first].values.size(); columns.pop_back()) {
    if (columns.back() == Column::Q || columns.back() == Column::Qy || columns.back() == Column::Intensity)
      fail<io::Refusal>("line {} has text before its q or its intensity", lines[first].number);
  }
  if (const std::size_t mask = std::ranges::find(columns, Column::Mask) - columns.begin(); mask < columns.size())
    std::erase_if(rows, [&](const Line* row) { return row->values[mask] == 0; });
  const double factor = q_factor_of_text(around, options);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::vector<double>* const place = place_of(columns[i], data);
    if (place == nullptr) continue;
    const bool is_q = columns[i] != Column::Intensity && columns[i] != Column::Uncertainty;
    const double width = columns[i] == Column::DqFullWidth ? std::sqrt(8 * std::numbers::ln2) : 1;
    for (const Line* row : rows) place->push_back(row->values[i] * (is_q ? factor : 1) / width);
  }
  // NIST writes a slit's length as a negative dq.
  Points& points = data.points;
  if (!points.is_2d() && !points.dq.empty() && std::ranges::max(points.dq) < 0) {
    for (const double dq : std::exchange(points.dq, {})) points.slit_length.push_back(-dq);
  }
  if (!points.is_2d()) doubt_curve(points, rows, doubts);
  return data;
}

}  // namespace kernsmith::scattering

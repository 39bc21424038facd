// Text as instruments write it: any header, a block of rows, and perhaps a footer.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "io/table/numbers.hpp"
#include "solvers/scattering/data/column_names.hpp"
#include "solvers/scattering/data/lines.hpp"
#include "solvers/scattering/data/readers.hpp"

namespace kernsmith::scattering {
namespace {

// A header may have a few lines of numbers too, but not this many that are alike.
constexpr std::size_t least_block = 3;

std::string shown(const Line& line) { return printable(replace_all(std::string(line.text), "\t", " ")); }

[[noreturn]] void refuse_marks(const Line& line) {
  fail<io::Refusal>(
      "line {} is '{:.60}', whose numbers have thousands marks or another decimal mark; name the right one with the "
      "decimal option",
      line.number, shown(line));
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
  const auto misread = std::ranges::find_if(lines, &Line::is_row_otherwise);
  if (misread != lines.end() && (first == lines.size() || run < least_block)) refuse_marks(*misread);
  if (first == lines.size()) fail<io::Refusal>("it has no rows of at least two numbers, and is neither XML nor HDF5");
  return first;
}

[[noreturn]] void refuse_line(const Line& line, const Line& row) {
  if (line.is_row_otherwise) refuse_marks(line);
  if (line.is_row() && line.gaps != row.gaps)
    fail<io::Refusal>("line {} and line {} have empty cells in different columns", line.number, row.number);
  fail<io::Refusal>("line {} is '{:.60}'; expected {} numbers, as in line {}. Start it with # to have it skipped",
                    line.number, shown(line), row.values.size(), row.number);
}

// Whether a line would be like `row` but for a first cell that is empty, or starts like a q and is no number.
bool is_damaged_row(const Line& line, const Line& row) {
  if (!line.values.empty()) return line.indent == row.indent + 1 && line.values.size() + 1 == row.values.size();
  const std::string_view text = line.text.substr(line.text.starts_with('"'));
  return text.starts_with("0.") || text.starts_with("0,");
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
  if (first > 0 && lines[first - 1].is_row_otherwise) refuse_marks(lines[first - 1]);
  if (first > 0 && is_damaged_row(lines[first - 1], model)) refuse_line(lines[first - 1], model);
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

bool is_essential(Column column) { return column == Column::Q || column == Column::Qy || column == Column::Intensity; }

// An empty column is one that the file lacks, or only a second separator. The header or the options may tell which.
std::vector<Column> name_filled_columns(std::span<const std::string_view> header, const std::vector<const Line*>& rows,
                                        const DataOptions& options, std::vector<std::string>& doubts) {
  const Line& row = *rows[0];
  const bool are_columns = std::ranges::all_of(rows, [&](const Line* each) { return each->gaps == row.gaps; });
  const std::size_t all = row.cells + row.gaps.size();
  const bool has_option = !options.columns.empty();
  if (!are_columns || row.gaps.empty() || !(has_option ? options.columns.size() > row.cells : has_names(header, all))) {
    const bool header_has_gaps = !header.empty() && (header.back().find(";;") != std::string_view::npos ||
                                                     header.back().find(",,") != std::string_view::npos);
    const bool is_settled = has_option || ((row.has_tabs || header_has_gaps) && has_names(header, row.cells));
    if ((!are_columns || !row.gaps.empty()) && row.cells > 2 && !is_settled)
      doubts.emplace_back("its empty cells are passed over; the columns option can say what the others are");
    return name_columns(header, row.cells, options, doubts);
  }
  const std::vector<Column> named = name_columns(header, all, options, doubts);
  std::vector<Column> filled;
  for (std::size_t i = 0; i < all; ++i) {
    if (!std::ranges::binary_search(row.gaps, i)) {
      filled.push_back(named[i]);
    } else if (is_essential(named[i])) {
      fail<io::Refusal>("line {} has an empty cell for its q or its intensity", row.number);
    }
  }
  return filled;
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
  std::vector<Column> columns = name_filled_columns(header, rows, options, doubts);
  std::vector<std::string_view> around;
  for (const Line* line = rows.back() + 1; line != lines.data() + lines.size(); ++line) around.push_back(line->text);
  around.insert(around.end(), header.begin(), header.end());
  // Words may follow the numbers.
  for (; columns.size() > lines[first].values.size(); columns.pop_back()) {
    if (is_essential(columns.back()))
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

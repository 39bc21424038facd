#include "io/table/columns.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "io/signatures.hpp"
#include "io/table/preamble.hpp"
#include "io/table/table.hpp"

namespace kernsmith::io {
namespace {

std::size_t find_column(const TableHeading& heading, const std::string& pick) {
  const auto named = std::ranges::count(heading.names, pick);
  if (pick.empty() && heading.columns == 1) return 0;
  if (!pick.empty() && named == 1) return std::ranges::find(heading.names, pick) - heading.names.begin();
  if (!pick.empty() && named > 1) fail<Refusal>("{} columns are named {}; give a number, from 1", named, excerpt(pick));
  if (const auto number = parse_plain<std::uint64_t>(pick); number && *number >= 1 && *number <= heading.columns)
    return *number - 1;
  std::string names;
  for (std::size_t i = 0; i < std::min<std::size_t>(heading.names.size(), 20); ++i)
    names += ", " + excerpt(heading.names[i]);
  fail<Refusal>("it has {}{}; {} a column's {}number from 1", format_count(heading.columns, "column"),
                names.empty() ? "" : " (" + names.substr(2) + (heading.columns > 20 ? ", ...)" : ")"),
                pick.empty() ? "give --column with" : excerpt(pick) + " is not", names.empty() ? "" : "name or its ");
}

bool is_label(std::string_view cell) {
  return !cell.empty() && !is_missing_value(cell) && !parse_number(cell, {.decimal = '.', .thousands = true}) &&
         !parse_number(cell, {.decimal = ',', .thousands = true});
}

char strongest_separator(std::string_view line) {
  std::string outside;
  bool is_quoted = false;
  for (const char c : trim(line)) {
    is_quoted ^= c == '"';
    if (!is_quoted) outside += c;
  }
  for (const char separator : {';', '\t', '|', ','}) {
    if (outside.find(separator) != outside.npos) return separator;
  }
  return ' ';
}

// A table whose rows need not be all numbers. Its header is the first line of labels that is as wide as a row.
class LabeledTable {
 public:
  LabeledTable(std::string_view text, const LoadOptions& options) {
    const Lines lines = find_lines(text, options.separator);
    rows_ = lines.preamble;
    rows_.insert(rows_.end(), lines.rows.begin(), lines.rows.end());
    if (rows_.empty()) return;
    separator_ = options.separator.value_or(lines.declared_separator.value_or(strongest_separator(rows_.back().text)));
    const auto is_text = [&](const Line& line) {
      const Cells cells = cells_of(line.text, separator_);
      return std::ranges::any_of(cells, is_label) &&
             std::ranges::all_of(cells, [](auto cell) { return cell.empty() || is_label(cell); });
    };
    const auto first = std::ranges::find_if_not(rows_, is_text);
    if (first == rows_.end()) {
      rows_.clear();
      return;
    }
    // Under a header, a row may have labels and nothing else.
    const std::size_t width = cells_of(first->text, separator_).size();
    auto header = std::find_if(rows_.begin(), first,
                               [&](const Line& line) { return cells_of(line.text, separator_).size() >= width; });
    if (header != first) {
      for (const std::string_view name : cells_of(header->text, separator_)) heading_.names.emplace_back(name);
    }
    heading_.columns = std::max(heading_.names.size(), width);
    rows_.erase(rows_.begin(), header == first ? first : header + 1);
  }

  /// Without a header or a label, nothing tells a separator from a decimal comma.
  bool is_usable() const {
    return !rows_.empty() && (!heading_.names.empty() || separator_ != ',' ||
                              std::ranges::any_of(cells_of(rows_[0].text, ','), is_label));
  }

  const TableHeading& heading() const { return heading_; }

  /// A table of one column, with each cell on the line that it had.
  std::string text_of(std::size_t column) const {
    std::string text;
    std::size_t number = 1;
    Cells cells;
    for (const Line& row : rows_) {
      split_cells(row.text, separator_, cells);
      const auto marks = static_cast<std::size_t>(std::ranges::count(row.text, separator_));
      if (cells.size() > heading_.columns || (separator_ == ' ' ? cells.size() : marks + 1) < heading_.columns) {
        fail<Refusal>("line {}: {} does not have the table's {}; see --separator", row.number, excerpt(row.text),
                      format_count(heading_.columns, "column"));
      }
      const std::string_view cell = column < cells.size() ? cells[column] : "";
      if (is_label(cell))
        fail<Refusal>("line {}, column {}: {} is not a number", row.number, column + 1, excerpt(cell));
      text.append(row.number - number, '\n');
      text += cell.empty() || is_missing_value(cell) ? "nan" : '"' + std::string(cell) + '"';
      number = row.number;
    }
    return text;
  }

  /// Semicolons come with decimal commas, so they count in telling the decimal mark.
  char separator() const { return separator_ == ';' ? ';' : '\t'; }

 private:
  std::vector<Line> rows_;
  TableHeading heading_;
  char separator_ = ' ';
};

}  // namespace

std::vector<Column> pick_columns(const HostArray& array, const TableHeading& heading,
                                 const std::vector<std::string>& picks) {
  if (array.shape.size() > 2) fail<Refusal>("its shape is {}; expected a table", format_shape(array.shape));
  const std::size_t size = size_of(array.dtype), count = array.data.size() / size;
  TableHeading layout = heading;
  if (array.shape.size() == 2) layout.columns = static_cast<std::size_t>(array.shape[1]);
  // One row with no header is a list of values.
  if (array.shape.size() < 2 && heading.names.empty()) layout.columns = 1;
  std::vector<Column> columns;
  for (const std::string& pick : picks) {
    const std::size_t column = find_column(layout, pick), rows = count / layout.columns;
    HostArray values{array.dtype, {static_cast<std::int64_t>(rows)}, std::vector<std::byte>(rows * size)};
    for (std::size_t row = 0; row < rows; ++row)
      std::memcpy(&values.data[row * size], &array.data[(row * layout.columns + column) * size], size);
    columns.push_back({layout.names.empty() ? "" : layout.names[column], std::move(values)});
  }
  return columns;
}

std::vector<Column> read_table_columns(std::string bytes, const std::string& path, bool named_csv,
                                       const LoadOptions& options, const std::vector<std::string>& picks) {
  TableHeading heading;
  HostArray whole;
  try {
    whole = read_table(bytes, path, named_csv, options, &heading);
  } catch (const Refusal&) {
    bytes.insert(0, missing_utf16_mark(bytes));
    const std::string text = normalize_text(std::move(bytes));
    const LabeledTable table(text, options);
    if (!table.is_usable()) throw;
    std::vector<Column> columns;
    for (const std::string& pick : picks) {
      const std::size_t column = find_column(table.heading(), pick);
      columns.push_back(
          {table.heading().names.empty() ? "" : table.heading().names[column],
           read_table(table.text_of(column), path, false, {options.dtype, table.separator(), options.decimal})});
    }
    return columns;
  }
  return pick_columns(whole, heading, picks);
}

}  // namespace kernsmith::io

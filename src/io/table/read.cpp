#include <algorithm>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "io/table/dialect.hpp"
#include "io/table/preamble.hpp"
#include "io/table/table.hpp"

namespace kernsmith::io {
namespace {

void check_options(const LoadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    fail<Refusal>("the decimal mark is given as '{}'; expected '.' or ','", *options.decimal);
  }
  if (options.separator && std::string_view("0123456789+-.eE\"\r\n").find(*options.separator) != std::string::npos) {
    fail<Refusal>("the separator is given as '{}', which cannot stand between numbers", *options.separator);
  }
}

/// What is wrong with a cell that is not a number, and the fix.
std::string diagnose(std::string_view cell, const Dialect& dialect) {
  if (cell.empty()) {
    return fmt::format("the cell is empty; write nan for a missing value{}",
                       dialect.separator == '\t' ? ", or give --separator ' ' if the tabs only align columns" : "");
  }
  const std::string shown = excerpt(cell);
  const char decimal = dialect.notation.decimal;
  const char other = decimal == '.' ? ',' : '.';
  if (is_missing_value(cell)) return shown + " is not a number; write nan for a missing value";
  if (is_grouped_number(cell, decimal) || (!dialect.notation.thousands && is_grouped_number(cell, other))) {
    return fmt::format("{} seems to have thousands marks; to read them, give --decimal {}", shown,
                       is_grouped_number(cell, decimal) ? decimal : other);
  }
  if (parse_number(cell, {.decimal = other, .thousands = true})) {
    return fmt::format("{} does not use the table's decimal mark '{}'; use one mark throughout, and see --decimal",
                       shown, decimal);
  }
  const Cells pieces = split(cell, " \t,;|:");
  if (pieces.size() > 1 &&
      std::ranges::all_of(pieces, [](auto piece) { return parse_number(piece, {}).has_value(); })) {
    return shown + " is not one number; if it is several, use one separator throughout and give it with --separator";
  }
  return shown + " is not a number; remove the text, or start the line with # to skip it";
}

[[noreturn]] void refuse_cell(const Line& line, std::size_t column, std::string_view cell, const Dialect& dialect) {
  fail<Refusal>("line {}, column {}: {}", line.number, column + 1, diagnose(cell, dialect));
}

/// Refuses the first cell from `begin` on that is not a number, if there is one.
void check_cells(const Line& line, std::size_t begin, const Dialect& dialect) {
  const Cells cells = cells_of(line.text, dialect.separator);
  for (std::size_t column = begin; column < cells.size(); ++column) {
    if (!parse_number(cells[column], dialect.notation)) refuse_cell(line, column, cells[column], dialect);
  }
}

/// Blames the last line with a digit in it, which is most likely a row with a label or a unit.
[[noreturn]] void refuse_without_rows(const Lines& lines, const LoadOptions& options) {
  for (auto line = lines.preamble.rbegin(); line != lines.preamble.rend(); ++line) {
    if (std::ranges::none_of(line->text, is_digit)) continue;
    char separator = ' ';
    for (const char stronger : {',', '\t', '|', ';'}) {
      if (line->text.find(stronger) != std::string::npos) separator = stronger;
    }
    const Dialect dialect{.separator = options.separator.value_or(separator)};
    for (const std::string_view cell : cells_of(line->text, dialect.separator)) {
      if (cell.empty() || parse_number(cell, {.decimal = '.'}) || parse_number(cell, {.decimal = ','})) continue;
      fail<Refusal>("no row is all numbers: in line {}, {}", line->number, diagnose(cell, dialect));
    }
  }
  throw Refusal("it has no row of numbers; expected .npy, .npz, an image or a text table");
}

class RowReader {
 public:
  RowReader(const std::vector<Line>& rows, const Dialect& dialect) : rows_(rows), dialect_(dialect) {
    const Cells first = cells_of(rows[0].text, dialect.separator);
    // A table need not start in a sheet's first column.
    while (indent_ + 1 < first.size() && first[indent_].empty()) ++indent_;
    columns_ = first.size() - indent_;
  }

  std::size_t indent() const { return indent_; }
  std::size_t columns() const { return columns_; }

  /// Calls `visit` with each line, column and cell.
  template <class Visit>
  void for_each_cell(Visit visit) const {
    Cells cells;
    for (const Line& row : rows_) {
      split_cells(row.text, dialect_.separator, cells);
      check_width(row, cells);
      for (std::size_t column = indent_; column < cells.size(); ++column) visit(row, column, cells[column]);
    }
  }

  template <Element T>
  HostArray read() const {
    const auto height = std::ssize(rows_);
    const auto width = static_cast<std::int64_t>(columns_);
    // One long row above many short ones must not decide how much is allocated.
    if (rows_.size() * columns_ > static_cast<std::size_t>(rows_.back().text.end() - rows_.front().text.begin())) {
      for_each_cell([](auto&&...) {});
    }
    HostArray array = allocate(dtype_of<T>(), height == 1 || width == 1 ? Shape{height * width} : Shape{height, width});
    std::size_t index = 0;
    for_each_cell([&](const Line& row, std::size_t column, std::string_view cell) {
      auto value = dialect_.notation.decimal == '.' ? parse_plain<T>(cell) : std::nullopt;
      if (!value) value = to_element<T>(number_in(row, column, cell));
      if (!value) refuse_value(row, column, cell, array.dtype);
      set_element(array, index++, *value);
    });
    return array;
  }

  /// Names the first integer that float64 would change; empty if there is none.
  std::string lost_digits() const {
    std::string doubt;
    for_each_cell([&](const Line& row, std::size_t, std::string_view cell) {
      const auto exact = parse_plain<std::uint64_t>(cell.substr(cell.starts_with('-')));
      if (!doubt.empty() || !exact || narrow<std::uint64_t>(static_cast<double>(*exact)) == exact) return;
      doubt = fmt::format("line {}: float64 rounds {}; ask for int64 or uint64 to keep it", row.number, excerpt(cell));
    });
    return doubt;
  }

 private:
  void check_width(const Line& row, const Cells& cells) const {
    for (std::size_t column = 0; column < std::min(indent_, cells.size()); ++column) {
      if (!cells[column].empty()) refuse_cell(rows_[0], column, "", dialect_);
    }
    if (cells.size() == indent_ + columns_) return;
    check_cells(row, indent_, dialect_);
    const std::size_t count = cells.size() - std::min(indent_, cells.size());
    fail<Refusal>(
        "line {}: {} has {}, but line {} has {}; write nan for a missing value, start a line with # to skip it, "
        "or give --separator and --decimal if the row is split wrongly",
        row.number, excerpt(row.text), format_count(count, "value"), rows_[0].number, columns_);
  }

  Number number_in(const Line& row, std::size_t column, std::string_view cell) const {
    auto number = parse_number(cell, dialect_.notation);
    if (!number) refuse_cell(row, column, cell, dialect_);
    return std::move(*number);
  }

  [[noreturn]] static void refuse_value(const Line& row, std::size_t column, std::string_view cell, DType dtype) {
    fail<Refusal>("line {}, column {}: {} cannot hold {}", row.number, column + 1, name_of(dtype), excerpt(cell));
  }

  const std::vector<Line>& rows_;
  const Dialect& dialect_;
  std::size_t indent_ = 0;
  std::size_t columns_ = 0;
};

bool has_complex_cell(const std::vector<Line>& rows, const Dialect& dialect) {
  return std::ranges::any_of(rows, [&](const Line& row) {
    if (row.text.find('j') == std::string::npos && row.text.find('i') == std::string::npos) return false;
    return std::ranges::any_of(cells_of(row.text, dialect.separator), [&](std::string_view cell) {
      const auto number = parse_number(cell, dialect.notation);
      return number && !number->imaginary.empty();
    });
  });
}

bool may_have_lost_digits(const HostArray& array) {
  for (std::size_t i = 0, count = element_count(array); i < count; ++i) {
    const double magnitude = std::fabs(get_element<double>(array, i));
    if (magnitude >= 0x1p53 && magnitude <= 0x1p64) return true;
  }
  return false;
}

std::vector<std::string> column_names(std::string_view above, char separator, const RowReader& reader) {
  const std::vector<std::string_view> lines = split(above, "\n");
  // A header comes before a comment, which may have as many words by chance.
  for (const bool is_comment : {false, true}) {
    for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
      if (trim(*line).starts_with('#') != is_comment) continue;
      const Cells cells = cells_of(is_comment ? trim(trim(*line).substr(1)) : *line, separator);
      if (cells.size() == reader.indent() + reader.columns())
        return {cells.begin() + static_cast<std::ptrdiff_t>(reader.indent()), cells.end()};
    }
  }
  return {};
}

}  // namespace

HostArray read_table(std::string bytes, const std::string& path, bool named_csv, const LoadOptions& options,
                     TableHeading* heading) {
  check_options(options);
  const std::string text = normalize_text(std::move(bytes));
  const Lines lines = find_lines(text, options.separator);
  if (lines.rows.empty()) refuse_without_rows(lines, options);
  const Dialect dialect = find_dialect(lines, named_csv, options);
  const RowReader reader(lines.rows, dialect);
  if (const Line* faulty = find_faulty_row(lines, dialect, reader.columns())) {
    check_cells(*faulty, reader.indent(), dialect);
    fail<Refusal>("line {}: {} is neither a row nor a header; start it with # to skip it", faulty->number,
                  excerpt(faulty->text));
  }

  if (heading != nullptr) {
    const std::string_view above(text.data(), lines.rows[0].text.data() - text.data());
    *heading = {reader.columns(), column_names(above, dialect.separator, reader)};
  }

  DType dtype = options.dtype.value_or(DType::Float64);
  if (!options.dtype && has_complex_cell(lines.rows, dialect)) dtype = DType::Complex128;
  HostArray array = with_element_type(dtype, [&]<class T>(T) { return reader.read<T>(); });

  const bool check_digits = !options.dtype && dtype == DType::Float64 && may_have_lost_digits(array);
  for (const std::string& doubt :
       {dialect.doubt, preamble_doubt(lines, dialect, reader.columns()), check_digits ? reader.lost_digits() : ""}) {
    if (!doubt.empty()) warn(fmt::format("'{}': {}", path, doubt));
  }
  return array;
}

}  // namespace kernsmith::io

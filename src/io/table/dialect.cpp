#include "io/table/dialect.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

constexpr std::string_view thousands_fix = "--separator ';' --decimal .";

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// The line with a digit in place of each quoted cell, so that only the marks outside quotes are left.
std::string mask_quotes(std::string_view line) {
  std::string masked;
  bool quoted = false;
  for (const char c : line) {
    quoted ^= c == '"';
    if (!quoted) masked += c == '"' ? '0' : c;
  }
  return masked;
}

/// Whether digits that start with a needless zero follow a `mark`, as in "1,05": no program writes a column so.
bool has_padded_group(std::string_view line, char mark) {
  for (std::size_t at = 0; at + 2 < line.size(); ++at) {
    if (line[at] == mark && line[at + 1] == '0' && is_digit(line[at + 2])) return true;
  }
  return false;
}

/// For rows that could each be one number or several, such as "1,5" and "1,234".
class CommaDoubt {
 public:
  CommaDoubt(const Lines& lines, const Line& example) : example_(example) {
    columns_ = cells_of(example.text, ',').size();
    for (const Line& row : lines.rows) {
      const std::string_view text = trim(row.text);
      const auto commas = static_cast<std::size_t>(std::ranges::count(text, ','));
      decimals_ &= parse_number(text, {.decimal = ','}).has_value();
      thousands_ &= commas == 0 || is_grouped_number(text, '.');
      odd_as_columns_ |= commas + 1 != columns_ || has_padded_group(text, ',') || text.starts_with("-0,") ||
                         (decimals_ && text.find_first_of("eE") != std::string_view::npos);
    }
    // A header such as "Length, mm" may name one column or two.
    if (!lines.preamble.empty() && !contains(mask_quotes(lines.preamble.back().text), ", ")) {
      names_ = cells_of(lines.preamble.back().text, ',').size();
    }
  }

  char settle(bool named_csv, const LoadOptions& options, std::string& doubt) {
    const bool integers = options.dtype && is_integer(*options.dtype);
    if (options.decimal == '.' || (integers && !odd_as_columns_)) decimals_ = false;
    if (names_ == columns_ || (!decimals_ && !thousands_)) return ',';
    if (names_ == 1 && odd_as_columns_ && decimals_) return ' ';
    std::string readings = fmt::format("{} columns (--separator ,)", columns_);
    if (decimals_) readings += " or a number with a decimal comma (--decimal ,)";
    if (thousands_) readings += fmt::format(" or a number with thousands marks ({})", thousands_fix);
    const std::string question =
        fmt::format("line {}: {} could be {}", example_.number, excerpt(example_.text), readings);
    if (!named_csv || names_ == 1 || odd_as_columns_ || (thousands_ && columns_ == 2)) {
      fail<Refusal>("{}; say which", question);
    }
    doubt = question + "; it is read as columns";
    return ',';
  }

 private:
  Line example_;
  std::size_t columns_ = 0;
  std::size_t names_ = 0;  ///< In the header; 0 if there is none to go by.
  bool decimals_ = true;
  bool thousands_ = true;
  bool odd_as_columns_ = false;
};

/// Refuses a single column such as "1 000" or "1 234,5", which would pass for several.
void check_spaced_thousands(const Lines& lines) {
  const Line* suspect = nullptr;
  for (const Line& row : lines.rows) {
    const std::string_view text = trim(row.text);
    const bool comma = contains(text, ",");
    if (!is_grouped_number(text, comma ? ',' : '.')) return;
    if (suspect == nullptr && (comma || has_padded_group(text, ' '))) suspect = &row;
  }
  if (suspect == nullptr) return;
  fail<Refusal>("line {}: {} could be columns (--separator ' ') or a number with thousands marks ({}); say which",
                suspect->number, excerpt(suspect->text),
                contains(suspect->text, ",") ? "--separator ';' --decimal ," : thousands_fix);
}

bool header_fits(const Lines& lines, const Line& row, char separator) {
  return !lines.preamble.empty() &&
         cells_of(lines.preamble.back().text, separator).size() == cells_of(row.text, separator).size();
}

char find_separator(const Lines& lines, bool named_csv, const LoadOptions& options, std::string& doubt) {
  const auto example = std::ranges::find_if(lines.rows, [](const Line& row) {
    return trim(mask_quotes(row.text)).find_first_of(";|, \t") != std::string_view::npos;
  });
  if (example == lines.rows.end()) return ' ';
  const std::string masked = mask_quotes(example->text);
  const std::string_view text = trim(masked);
  if (contains(text, ";")) return ';';
  if (contains(text, "|")) return '|';
  if (contains(text, ", ") || contains(text, ",\t") || contains(text, " ,") || contains(text, "\t,")) {
    if (options.decimal != ',' || contains(example->text, "\"")) return ',';
  }
  if (contains(text, "\t")) return '\t';
  if (contains(text, " ")) {
    if (contains(text, ",") && header_fits(lines, *example, ',') && !header_fits(lines, *example, ' ')) return ',';
    check_spaced_thousands(lines);
    return ' ';
  }
  if (options.decimal == ',' && !contains(example->text, "\"")) return ' ';
  if (!std::ranges::all_of(lines.rows, could_be_one_number, &Line::text)) return ',';
  return CommaDoubt(lines, *example).settle(named_csv, options, doubt);
}

/// Where a mark, '.' or ',', is used in a table's numbers.
struct MarkUse {
  std::size_t line = 0;  ///< Of the first use; 0 if there is none.
  std::string_view cell;
  bool decimal = false;  ///< Some use cannot be a thousands mark.

  void note(char mark, const Line& row, std::string_view text) {
    if (decimal || text.find(mark) == std::string_view::npos || !parse_number(text, {.decimal = mark})) return;
    if (line == 0) *this = {row.number, text};
    decimal = !is_grouped_number(text, mark == '.' ? ',' : '.');
  }
};

/// Whether a column has both the like of "2.500" and of "4". A fixed number of decimals would pad both, and the
/// shortest form neither, which leaves a thousands mark.
bool mixes_padded_and_whole(const Lines& lines, char separator) {
  struct Seen {
    bool padded = false;
    bool whole = false;
  };
  std::vector<Seen> columns;
  Cells cells;
  for (const Line& row : lines.rows) {
    split_cells(row.text, separator, cells);
    columns.resize(std::max(columns.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      columns[i].padded |= contains(cells[i], ".") && cells[i].ends_with('0');
      columns[i].whole |= parse_plain<int>(cells[i]).has_value();
      if (columns[i].padded && columns[i].whole) return true;
    }
  }
  return false;
}

char find_decimal(const Lines& lines, char separator) {
  const auto may_hold_mark = [&](const Line& row) {
    return contains(row.text, ".") || contains(row.text, separator == ',' ? "\"" : ",");
  };
  if (std::ranges::none_of(lines.rows, may_hold_mark)) return '.';
  MarkUse point;
  MarkUse comma;
  Cells cells;
  for (const Line& row : lines.rows) {
    split_cells(row.text, separator, cells);
    for (const std::string_view cell : cells) {
      point.note('.', row, cell);
      comma.note(',', row, cell);
    }
    // A later cell with the other mark is refused when it is read.
    if (comma.decimal) return ',';
    if (point.decimal) return '.';
  }
  // Semicolons come from the countries where "1.234" is above a thousand.
  if (comma.line == 0 && (point.line == 0 || (separator != ';' && !mixes_padded_and_whole(lines, separator))))
    return '.';
  const MarkUse& use = comma.line != 0 ? comma : point;
  fail<Refusal>("line {}: {} could have a decimal mark (--decimal {}) or a thousands mark (--decimal {}); say which",
                use.line, excerpt(use.cell), comma.line != 0 ? ',' : '.', comma.line != 0 ? '.' : ',');
}

}  // namespace

bool could_be_one_number(std::string_view line) {
  line = trim(line);
  return !line.ends_with(',') && !line.starts_with(',') &&
         (parse_number(line, {.decimal = ','}) || parse_number(line, {.decimal = '.', .thousands = true}));
}

Dialect find_dialect(const Lines& lines, bool named_csv, const LoadOptions& options) {
  Dialect dialect;
  const auto given = options.separator ? options.separator : lines.declared_separator;
  dialect.separator = given ? *given : find_separator(lines, named_csv, options, dialect.doubt);
  dialect.notation = {.decimal = options.decimal ? *options.decimal : find_decimal(lines, dialect.separator),
                      .thousands = options.decimal.has_value()};
  return dialect;
}

}  // namespace kernsmith::io

#include "io/table/labeled.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "io/table/preamble.hpp"
#include "io/table/table.hpp"

namespace kernsmith::io {
namespace {

bool is_label(std::string_view cell) {
  return !cell.empty() && !is_missing_value(cell) && !parse_number(cell, {.decimal = '.', .thousands = true}) &&
         !parse_number(cell, {.decimal = ',', .thousands = true});
}

// What spreadsheets call a row that sums up the others.
bool names_a_summary(std::string_view cell) {
  constexpr std::string_view words[] = {"total", "totals", "subtotal",       "sum",    "mean",  "average", "median",
                                        "summe", "gesamt", "gesamtergebnis", "totale", "totaal"};
  if (cell.size() > 40) return false;
  std::string lower(cell);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  if (lower.ends_with(':')) lower.pop_back();
  return lower.ends_with(" total") || std::ranges::count(words, lower) > 0;
}

// The one that splits the most of the first lines.
char commonest_separator(std::span<const Line> lines) {
  lines = lines.first(std::min<std::size_t>(lines.size(), 100));
  char best = ' ';
  std::pair<std::ptrdiff_t, std::ptrdiff_t> most{std::ssize(lines) / 2, PTRDIFF_MAX};
  for (const char separator : {';', '\t', '|', ','}) {
    const auto count = [&](const char* ending) {
      return std::ranges::count_if(
          lines, [&](const Line& line) { return cells_of(std::string(line.text) + ending, separator).size() > 1; });
    };
    // At a line's end it may stand before a missing value, or be padding.
    const std::pair splits{count("x"), count("")};
    if (splits > most) most = splits, best = separator;
  }
  return best;
}

}  // namespace

LabeledTable::LabeledTable(std::string_view text, const LoadOptions& options, const std::vector<std::string>& picks)
    : text_(text) {
  const Lines lines = find_lines(text, options.separator);
  rows_ = lines.preamble;
  rows_.insert(rows_.end(), lines.rows.begin(), lines.rows.end());
  separator_ = options.separator.value_or(lines.declared_separator.value_or(commonest_separator(rows_)));
  find_header(picks);
}

void LabeledTable::find_header(const std::vector<std::string>& picks) {
  const auto cells = [&](const Line& line) { return cells_of(line.text, separator_); };
  const auto first = std::ranges::find_if_not(rows_, [&](const Line& line) {
    return std::ranges::all_of(cells(line), [](auto cell) { return cell.empty() || is_label(cell); });
  });
  if (first == rows_.end()) return rows_.clear();
  const Cells top = cells(*first);
  auto header = std::find_if(rows_.begin(), first, [&](const Line& line) { return cells(line).size() >= top.size(); });
  const auto names_a_cell = [&](const std::string& pick) {
    return std::ranges::count(top, pick) > 0 && parse_plain<std::size_t>(pick).value_or(SIZE_MAX) > top.size();
  };
  const auto starts_empty = [&](const Line& line) { return cells(line)[0].empty(); };
  const bool has_header = header != first || (first + 1 != rows_.end() &&
                                              (std::ranges::any_of(picks, names_a_cell) ||
                                               (top[0].empty() && std::none_of(first + 1, rows_.end(), starts_empty))));
  if (!has_header && first != rows_.begin() && cells(first[-1]).size() > 1) {
    fail<Refusal>("line {}: {} names {}, and line {} has {}; name each, or start the line with # to skip it",
                  first[-1].number, excerpt(first[-1].text), format_count(cells(first[-1]).size(), "column"),
                  first->number, top.size());
  }
  if (has_header) {
    header_line_ = header->number;
    for (const std::string_view name : cells(*header)) heading_.names.emplace_back(name);
  }
  heading_.columns = std::max(heading_.names.size(), top.size());
  rows_.erase(rows_.begin(), has_header ? header + 1 : first);
}

bool LabeledTable::is_usable() const {
  return !rows_.empty() &&
         (header_line_ > 0 || separator_ != ',' || std::ranges::any_of(cells_of(rows_[0].text, ','), is_label));
}

void LabeledTable::check_row(const Line& row, const Cells& cells) const {
  if (std::ranges::count(row.text, '"') % 2 != 0)
    fail<Refusal>("line {}: {} has a quote that does not close; a cell cannot span lines", row.number,
                  excerpt(row.text));
  const auto marks = static_cast<std::size_t>(std::ranges::count(row.text, separator_));
  if (cells.size() <= heading_.columns && (separator_ == ' ' ? cells.size() : marks + 1) >= heading_.columns) return;
  const auto end = static_cast<std::size_t>(row.text.end() - text_.begin());
  fail<Refusal>("line {}: {} does not have the table's {}; {}", row.number, excerpt(row.text),
                format_count(heading_.columns, "column"),
                text_.substr(end).starts_with('#') ? "the # after it starts a comment" : "see --separator");
}

// The cells become a table of their own, each on the line that it had.
HostArray LabeledTable::read(std::size_t column, const std::string& path, const LoadOptions& options) const {
  std::string text;
  std::size_t number = 1;
  Cells cells;
  for (const Line& row : rows_) {
    split_cells(row.text, separator_, cells);
    check_row(row, cells);
    const std::string_view cell = column < cells.size() ? cells[column] : "";
    if (is_label(cell)) fail<Refusal>("line {}, column {}: {} is not a number", row.number, column + 1, excerpt(cell));
    text.append(row.number - number, '\n');
    text += cell.empty() || is_missing_value(cell) ? "nan" : '"' + std::string(cell) + '"';
    number = row.number;
  }
  try {
    // Semicolons come with decimal commas, so they count in telling the decimal mark.
    return read_table(text, path, false, {options.dtype, separator_ == ';' ? ';' : '\t', options.decimal});
  } catch (const Refusal& refusal) {
    throw Refusal(replace_all(refusal.what(), ", column 1:", fmt::format(", column {}:", column + 1)));
  }
}

const Line* LabeledTable::find_summary() const {
  Cells cells;
  std::vector<double> sums(heading_.columns);
  for (const Line& row : rows_) {
    split_cells(row.text, separator_, cells);
    if (std::ranges::any_of(cells, names_a_summary)) return &row;
    // Under any other label, the last row's numbers give it away.
    bool is_sum = false, differs = false;
    for (std::size_t i = 0; i < std::min(cells.size(), sums.size()); ++i) {
      const auto value = parse_plain<double>(replace_all(std::string(cells[i]), ",", "."));
      if (!value || !std::isfinite(*value)) continue;
      (std::abs(*value - sums[i]) <= 1e-9 * std::abs(*value) ? is_sum : differs) |= *value != 0 || sums[i] != 0;
      sums[i] += *value;
    }
    if (&row == &rows_.back() && rows_.size() > 3 && is_sum && !differs) return &row;
  }
  return nullptr;
}

std::vector<std::string> LabeledTable::doubts() const {
  std::vector<std::string> found;
  if (header_line_ == 0 && std::ranges::any_of(cells_of(rows_[0].text, separator_), is_label)) {
    found.push_back(fmt::format("line {}: {} is read as a row; if it is a header, give the column's name",
                                rows_[0].number, excerpt(rows_[0].text)));
  }
  if (const Line* summary = find_summary()) {
    found.push_back(fmt::format("line {}: {} is read as a row; if it sums up the others, remove it or start it with #",
                                summary->number, excerpt(summary->text)));
  }
  std::size_t number = 1, skipped = 0, first = 0;
  for (std::size_t at = 0, end = 0; at < text_.size(); at = end + 1, ++number) {
    end = std::min(text_.find('\n', at), text_.size());
    const std::string_view line = trim(text_.substr(at, end - at));
    const bool is_comment = line.find_first_of("#%!") == 0 || line.starts_with("//");
    if (!is_comment || number < header_line_ || std::ranges::binary_search(rows_, number, {}, &Line::number)) continue;
    const Cells cells = cells_of(line, separator_);
    if (cells.size() == heading_.columns && !std::ranges::all_of(cells, is_label) && skipped++ == 0) first = number;
  }
  if (skipped > 0) {
    found.push_back(
        fmt::format("from line {} on, skipped {} like rows but for a comment's mark; put such a label in quotes", first,
                    format_count(skipped, "line")));
  }
  return found;
}

}  // namespace kernsmith::io

#include "io/table/lines.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/table/numbers.hpp"

namespace kernsmith::io {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// Also drops the invisible characters that come with pasted and concatenated text.
std::string_view strip(std::string_view text) {
  const auto plain = [](char c) { return c > ' ' && c < 127; };
  for (std::size_t before = 0; !text.empty() && before != text.size();) {
    if (plain(text.front()) && plain(text.back())) break;
    before = text.size();
    text = trim(text);
    for (const std::string_view invisible : {"\u00a0", "\u200b", "\ufeff", "\x1a"}) {
      if (text.starts_with(invisible)) text.remove_prefix(invisible.size());
      if (text.ends_with(invisible)) text.remove_suffix(invisible.size());
    }
  }
  return text;
}

std::string_view without_comment(std::string_view line) {
  const std::string_view start = strip(line);
  if (start.starts_with('%') || start.starts_with('!') || start.starts_with("//")) return {};
  for (std::size_t at = line.find('#'); at != npos; at = line.find('#', at + 1)) {
    // Only after a blank, or "1.#INF" would become 1.
    if (&line[at] != start.data() && !is_blank(line[at - 1])) continue;
    if (!is_spreadsheet_error(line.substr(at, line.find_first_of(",;| \t", at) - at))) return line.substr(0, at);
  }
  return line;
}

/// pandas writes this for a missing value in a single column, so it is an empty row only above the header.
bool is_lone_empty_cell(std::string_view line) { return strip(line) == "\"\""; }

bool is_empty_row(std::string_view line, std::string_view delimiters) {
  return strip(line).find_first_not_of(delimiters) == npos && !is_lone_empty_cell(line);
}

/// Whichever the separator and the decimal mark turn out to be.
bool is_all_numbers(std::string_view line, std::string_view delimiters) {
  const auto is_number = [](std::string_view piece) {
    piece = strip(piece);
    return piece.empty() || parse_number(piece, {.decimal = '.', .thousands = true}) ||
           parse_number(piece, {.decimal = ',', .thousands = true});
  };
  const std::string without_comma = replace_all(std::string(delimiters), ",", "");
  return std::ranges::all_of(split(line, without_comma), [&](std::string_view piece) {
    return is_number(piece) || std::ranges::all_of(split(piece, ","), is_number);
  });
}

std::optional<char> declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || !(line.starts_with("sep=") || line.starts_with("SEP="))) return std::nullopt;
  if (line.find_first_not_of("\" ,;\t", 5) != npos) return std::nullopt;
  return line[4];
}

}  // namespace

Lines find_lines(std::string_view text, std::optional<char> separator) {
  Lines lines;
  bool started = false;
  std::string delimiters = std::string(" \t,;|\"'") + separator.value_or(' ');
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    if (number == 1 && declared_separator(whole)) {
      lines.declared_separator = declared_separator(whole);
      delimiters += *lines.declared_separator;
      continue;
    }
    const std::string_view line = without_comment(whole);
    if (is_empty_row(line, delimiters)) continue;
    if (started || is_all_numbers(line, delimiters)) {
      started = started || !is_lone_empty_cell(line);
      lines.rows.push_back({number, line});
    } else {
      lines.rows.clear();
      lines.preamble.push_back({number, line});
    }
  }
  return lines;
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  const auto separates = [separator](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  for (std::size_t begin = 0, end = 0; begin < line.size(); begin = end + 1) {
    bool quoted = false;
    for (end = begin; end < line.size() && (quoted || !separates(line[end])); ++end) quoted ^= line[end] == '"';
    std::string_view cell = strip(line.substr(begin, end - begin));
    if (cell.empty() && separator == ' ') continue;
    if (cell.size() >= 2 && (cell[0] == '"' || cell[0] == '\'') && cell.back() == cell[0]) {
      cell = strip(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
  }
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
}

bool is_spreadsheet_error(std::string_view cell) {
  if (cell == "#N/A" || cell == "#NV" || cell == "#N/D" || cell == "#N/B") return true;
  return cell.size() >= 5 && cell[0] == '#' && (cell.back() == '!' || cell.back() == '?') &&
         std::ranges::none_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
}

std::string excerpt(std::string_view text) {
  text = trim(text);
  std::size_t length = std::min<std::size_t>(text.size(), 40);
  while (length < text.size() && length > 0 && (text[length] & 0xc0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' && c != '\t'; }, '?');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

}  // namespace kernsmith::io

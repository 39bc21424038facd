#include "solvers/scattering/data/column_names.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "solvers/scattering/data/readers.hpp"

namespace kernsmith::scattering {
namespace {

// In lower case and without marks.
constexpr std::pair<Column, std::string_view> spellings[] = {
    {Column::Q, "q qx x s"},
    {Column::Qy, "qy"},
    {Column::Intensity, "i y iq iqxqy int intensity counts"},
    {Column::Uncertainty, "di dy e err erri error errors idev ierr sigma sigmai sigi std uncertainty"},
    {Column::Dq, "dq dx dqx qdev qerr errq sigmaq sigmaqparall resolution"},
    {Column::DqTangential, "dqy sigmaqperp"},
    {Column::SlitLength, "dql"},
    {Column::SlitWidth, "dqw"},
    {Column::Mask, "mask"},
};

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

Column column_called(std::string_view name) {
  // The name alone, if what follows is a unit.
  for (const std::size_t length : {name.size(), name.find_first_of("([/"), name.find_first_of("([/_")}) {
    std::string word = lower_case(name.substr(0, length));
    std::erase_if(word, [](char c) { return c < 'a' || c > 'z'; });
    for (const auto& [column, words] : spellings) {
      if (std::ranges::count(split(words, " "), word) > 0) return column;
    }
  }
  return Column::Skipped;
}

// Separators within brackets do not count, and a unit in brackets belongs to the name before it.
std::vector<std::string> cells_of(std::string_view line, std::string_view separators) {
  std::vector<std::string> cells{""};
  int depth = 0;
  for (const char c : line) {
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth == 1 && (c == '(' || c == '[') && cells.size() > 1 && cells.back().empty()) cells.pop_back();
    if (depth > 0 || separators.find(c) == std::string_view::npos) {
      if (!cells.back().empty() || std::string_view(" #%!").find(c) == std::string_view::npos) cells.back() += c;
    } else if (!cells.back().empty()) {
      cells.emplace_back();
    }
  }
  if (cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_usable(const std::vector<Column>& columns) {
  return std::ranges::count(columns, Column::Q) == 1 && std::ranges::count(columns, Column::Intensity) == 1 &&
         std::ranges::all_of(columns,
                             [&](Column c) { return c == Column::Skipped || std::ranges::count(columns, c) == 1; });
}

// Empty if it does not name them.
std::vector<Column> named_by(std::string_view line, std::size_t count) {
  // NIST's 2-D files: "Data columns are Qx - Qy - I(Qx,Qy) - err(I) - Qz - ..."
  const std::size_t qx = lower_case(line).find("qx - qy");
  const bool is_nist = qx != std::string::npos;
  const std::string names = is_nist ? replace_all(std::string(line.substr(qx)), " - ", ";") : std::string(line);
  for (const std::string_view separators : {",;|\t", ",;|\t "}) {
    std::vector<Column> columns;
    for (const std::string& cell : cells_of(names, separators)) columns.push_back(column_called(cell));
    if (is_nist) columns.resize(count);
    if (columns.size() != count || !is_usable(columns)) continue;
    // A third column with a name that is not known is still where uncertainties are found.
    const std::size_t after = std::ranges::find(columns, Column::Intensity) - columns.begin() + 1;
    if (!is_nist && after < count && columns[after] == Column::Skipped &&
        std::ranges::count(columns, Column::Uncertainty) == 0)
      columns[after] = Column::Uncertainty;
    return columns;
  }
  return {};
}

}  // namespace

std::vector<Column> name_columns(std::span<const std::string_view> header, std::size_t count,
                                 const DataOptions& options) {
  std::vector<Column> columns;
  if (!options.columns.empty()) {
    for (const std::string_view name : split(options.columns, ", ")) {
      if (columns.emplace_back(column_called(name)) == Column::Skipped && name != "-") {
        fail<io::Refusal>("'{:.40}' is no column; expected q, qx, qy, I, dI, dq, dqx, dqy, dql, dqw, mask or -",
                          printable(name));
      }
    }
    if (columns.size() > count) fail<io::Refusal>("{} columns are named, and it has {}", columns.size(), count);
    if (!is_usable(columns)) fail<io::Refusal>("the columns must have q and I, and nothing twice");
    columns.resize(count);
    return columns;
  }
  for (const std::string_view line : header | std::views::reverse) {
    if (columns = named_by(line, count); !columns.empty()) return columns;
  }
  columns = {Column::Q, Column::Intensity, Column::Uncertainty, Column::Dq};
  columns.resize(count);
  return columns;
}

double q_factor_of_header(std::span<const std::string_view> header, const DataOptions& options) {
  if (!options.q_unit.empty()) return q_factor("q", "", options);
  for (const std::string_view line : header | std::views::reverse) {
    // Such as "q (1/nm)", "Q_nm^-1", "q / nm-1" or "q unit: 1/nm"; or a line of units alone.
    const std::vector<std::string_view> words = split(line, " \t,;:=()[]<>#|_\"'");
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string word = lower_case(words[i]);
      if (const auto factor = q_factor(word); i == 0 && factor && *factor > 1e-5) return *factor;
      if (const auto factor = word.starts_with("q/") ? q_factor(word.substr(2)) : std::nullopt) return *factor;
      if (word != "q" && word != "qx" && word != "s" && word != "x") continue;
      for (std::size_t k = i + 1; k < std::min(i + 3, words.size()); ++k) {
        // Further off, or after I(q), one over centimeters belongs to the intensity.
        const bool is_own = k == i + 1 && (i == 0 || words[i - 1].data()[words[i - 1].size()] != '(');
        if (const auto factor = q_factor(words[k]); factor && (is_own || *factor > 1e-5)) return *factor;
      }
    }
  }
  return 1;
}

}  // namespace kernsmith::scattering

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
    {Column::Q, "q qx x s modq"},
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

// Also by a part of the name, as in "exp_intensity" or "Sigma_Q". Nothing if it gives no hint.
std::optional<Column> column_like(std::string_view name) {
  const std::string word = lower_case(name);
  const auto has = [&](std::string_view parts) {
    return std::ranges::any_of(split(parts, " "),
                               [&](std::string_view part) { return word.find(part) != std::string::npos; });
  };
  if (has("2th twoth 2_th 2-th 2\u03b8 angle"))
    fail<io::Refusal>("its column '{:.40}' is an angle; convert that to q", printable(name));
  if (has("fit model calc theor resid mean shadow")) return Column::Skipped;
  if (has("fwhm")) return Column::DqFullWidth;
  if (const Column known = column_called(name); known != Column::Skipped) return known;
  if (has("err sig dev unc")) return has("q") && !has("(q") ? Column::Dq : Column::Uncertainty;
  return has("intens") ? std::optional(Column::Intensity) : std::nullopt;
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
  return std::ranges::count(columns, Column::Dq) + std::ranges::count(columns, Column::DqFullWidth) < 2 &&
         std::ranges::count(columns, Column::Q) == 1 && std::ranges::count(columns, Column::Intensity) == 1 &&
         std::ranges::all_of(
             columns, [&](Column c) { return c == Column::Skipped || std::ranges::count(columns, c) == 1; });
}

// The names in a line, if it has one for each column.
std::vector<std::string> names_in(std::string_view line, std::size_t count) {
  // NIST's 2-D files: "Data columns are Qx - Qy - I(Qx,Qy) - err(I) - Qz - ..."
  if (const std::size_t qx = lower_case(line).find("qx - qy"); qx != std::string::npos) {
    std::vector<std::string> names = cells_of(replace_all(std::string(line.substr(qx)), " - ", ";"), ";");
    names.resize(count);
    return names;
  }
  for (const std::string_view separators : {",;|\t", ",;|\t "}) {
    std::vector<std::string> names = cells_of(line, separators);
    // pandas gives its column of row numbers no name.
    if (names.size() + 1 == count && line.find_first_of(",;") == 0) names.emplace(names.begin());
    if (names.size() == count) return names;
  }
  return {};
}

// Empty if the names do not tell. `is_guessed` is set if a name that is not known was taken for the uncertainty.
std::vector<Column> named_by(const std::vector<std::string>& names, bool& is_guessed) {
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(column_like(name).value_or(Column::Skipped));
  if (!is_usable(columns)) return {};
  const std::size_t after = std::ranges::find(columns, Column::Intensity) - columns.begin() + 1;
  is_guessed = after < names.size() && !column_like(names[after]) && std::ranges::count(columns, Column::Qy) == 0 &&
               std::ranges::count(columns, Column::Uncertainty) == 0;
  if (is_guessed) columns[after] = Column::Uncertainty;
  return columns;
}

// With one spelling of each unit, which has no blank or bracket in it.
std::string with_plain_units(std::string_view line) {
  std::string text = replace_all(replace_all(lower_case(line), "(-1)", "-1"), "inverse ", "1/");
  return replace_all(std::move(text), "inv nm", "1/nm");
}

}  // namespace

bool has_names(std::span<const std::string_view> header, std::size_t count) {
  return std::ranges::any_of(header, [&](std::string_view line) {
    return std::ranges::count(names_in(line, count), Column::Q, column_called) > 0;
  });
}

std::vector<Column> name_columns(std::span<const std::string_view> header, std::size_t count,
                                 const DataOptions& options, std::vector<std::string>& doubts) {
  std::vector<Column> columns;
  if (!options.columns.empty()) {
    for (const std::string_view name : options.columns) {
      if (columns.emplace_back(column_called(name)) == Column::Skipped && name != "-") {
        fail<io::Refusal>("'{:.40}' is no column; expected q, qx, qy, I, dI, dq, dqx, dqy, dql, dqw, mask or -",
                          printable(name));
      }
    }
    if (columns.size() > count) fail<io::Refusal>("{} columns are named, and it has {}", columns.size(), count);
    if (!is_usable(columns)) fail<io::Refusal>("the columns must have q and I, and nothing twice");
    columns.resize(count);
    const std::vector<std::string> names = header.empty() ? std::vector<std::string>() : names_in(header.back(), count);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Column own = column_called(names[i]);
      if (own == Column::Skipped || own == columns[i] || std::ranges::count(columns, own) == 0) continue;
      doubts.push_back(fmt::format("the columns option goes by position, and its header has {:.40} at another",
                                   printable(names[i])));
      break;
    }
    return columns;
  }
  bool is_guessed = false;
  for (const std::string_view line : header | std::views::reverse) {
    const std::vector<std::string> names = names_in(line, count);
    // Further up, a line of as many words may be anything.
    const bool is_last = line.data() == header.back().data();
    if (!is_last && std::ranges::count(names, Column::Q, column_called) == 0) continue;
    if (columns = named_by(names, is_guessed); !columns.empty()) break;
    is_guessed |=
        is_last && count > 2 && !names.empty() && std::ranges::none_of(names, [](const std::string& name) {
          return name.empty() || (name[0] >= '0' && name[0] <= '9') || name.find_first_of("=:") != std::string::npos;
        });
  }
  if (is_guessed) {
    doubts.push_back(fmt::format(
        "not all names in its header are known, so {}; the columns option can say otherwise",
        columns.empty() ? "its columns are taken as q, I, dI and dq" : "the column after I is taken as dI"));
  }
  if (columns.empty()) columns = {Column::Q, Column::Intensity, Column::Uncertainty, Column::Dq};
  columns.resize(count);
  return columns;
}

double q_factor_of_text(std::span<const std::string_view> lines, const DataOptions& options) {
  if (!options.q_unit.empty()) return q_factor("q", "", options);
  double anywhere = 0;
  for (const std::string_view original : lines | std::views::reverse) {
    const std::string line = with_plain_units(original);
    // Such as "q (1/nm)", "Q_nm^-1", "q / nm-1" or "q unit: 1/nm".
    const std::vector<std::string_view> words = split(line, " \t,;:=()[]<>#|_\"'");
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i];
      // One over a length as short as this is the unit of nothing else, and 1/Ang goes before the others.
      if (const auto factor = q_factor(word); factor && *factor > 1e-3) anywhere = std::max(anywhere, *factor);
      if (const auto factor = word.starts_with("q/") ? q_factor(word.substr(2)) : std::nullopt) return *factor;
      if (word != "q" && word != "qx" && word != "s" && word != "x") continue;
      for (std::size_t k = i + 1; k < std::min(i + 3, words.size()); ++k) {
        // Further off, or after I(q), one over centimeters belongs to the intensity.
        const bool is_own = k == i + 1 && (i == 0 || words[i - 1].data()[words[i - 1].size()] != '(');
        if (const auto factor = q_factor(words[k]); factor && (is_own || *factor > 1e-5)) return *factor;
      }
    }
  }
  return anywhere > 0 ? anywhere : 1;
}

}  // namespace kernsmith::scattering

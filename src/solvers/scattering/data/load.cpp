#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "io/input_file.hpp"
#include "io/refusal.hpp"
#include "io/table/numbers.hpp"
#include "solvers/scattering/data/lines.hpp"
#include "solvers/scattering/data/readers.hpp"

namespace kernsmith::scattering {
namespace {

constexpr std::uint64_t max_text_bytes = 1 << 29;

std::vector<Data> read_any(const std::string& path, const DataOptions& options) {
  const io::InputFile file(path);
  if (file.head(8) == "\x89HDF\r\n\x1a\n") return read_nxcansas(path, file.size(), options);
  if (file.size() > max_text_bytes)
    fail<io::Refusal>("it has {}; text can have at most 512 MiB", format_bytes(file.size()));
  // Editors put in spaces that do not break, and longer dashes.
  std::string text = with_plain_spaces(normalize_text(file.head(file.size())));
  text = replace_all(std::move(text), "\u2013", "-");
  if (text.find('\0') != std::string::npos) fail<io::Refusal>("it is neither text nor HDF5");
  const std::string_view start = trim(text).substr(0, 4096);
  if (start.starts_with("<?xml") || (start.starts_with('<') && start.find("SASroot") != std::string_view::npos))
    return read_cansas(text, options);
  std::vector<std::string> doubts;
  Data data = read_columns(text, options, doubts);
  for (const std::string& doubt : doubts) warn(fmt::format("'{}': {}", printable(path), doubt));
  return {std::move(data)};
}

// Also drops the columns that are all zero, which is how files say that they have none.
void check_entry(Data& data) {
  Points& points = data.points;
  if (points.q.empty()) fail<io::Refusal>("it has an entry with no points");
  const std::pair<std::string_view, std::vector<double>*> columns[] = {{"q", &points.q},
                                                                       {"qy", &points.qy},
                                                                       {"dq", &points.dq},
                                                                       {"dqy", &points.dq_tangential},
                                                                       {"dQl", &points.slit_length},
                                                                       {"dQw", &points.slit_width}};
  for (const auto& [name, values] : columns) {
    const bool is_q = name.starts_with('q');
    for (std::size_t i = 0; i < values->size(); ++i) {
      const double value = (*values)[i];
      if (std::isfinite(value) && (value >= 0 || (is_q && points.is_2d()))) continue;
      // A gap in the data may be a gap in every column.
      if (!is_q && std::isnan(data.intensity[i])) {
        (*values)[i] = 0;
        continue;
      }
      fail<io::Refusal>("{} of point {} is {}. If the columns are in another order, name them with the columns option",
                        name, i, value);
    }
    if (!is_q && std::ranges::count(*values, 0) == std::ssize(*values)) values->clear();
  }
  if (std::ranges::count(data.uncertainty, 0) == std::ssize(data.uncertainty)) data.uncertainty.clear();
}

}  // namespace

std::vector<Data> load_entries(const std::string& path, const DataOptions& options) {
  if (!options.q_unit.empty() && !q_factor(options.q_unit))
    fail<ArgumentError>("the q unit is '{:.40}'; expected one such as 1/A or 1/nm", printable(options.q_unit));
  if (const char mark = options.decimal.value_or('.'); mark != '.' && mark != ',')
    fail<ArgumentError>("the decimal mark is '{}'; expected '.' or ','", printable(std::string(1, mark)));
  const std::size_t colon = path.rfind(':');
  const bool may_choose = colon != std::string::npos && file_identity(path).empty();
  const int chosen = io::parse_plain<int>(may_choose ? path.substr(colon + 1) : "").value_or(-1);
  const std::string file = chosen >= 0 ? path.substr(0, colon) : path;
  try {
    std::vector<Data> all = read_any(file, options);
    if (all.empty()) fail<io::Refusal>("it has no data");
    for (std::size_t i = 0; i < all.size(); ++i) all[i].source = all.size() > 1 ? fmt::format("{}:{}", file, i) : file;
    if (chosen >= std::ssize(all)) fail<io::Refusal>("its entries are numbered 0 to {}", all.size() - 1);
    if (chosen >= 0) all = {all[chosen]};
    std::ranges::for_each(all, check_entry);
    return all;
  } catch (const io::Refusal& refusal) {
    fail<FileError>("cannot read '{}': {}", printable(path), refusal.what());
  }
}

Data load(const std::string& path, const DataOptions& options) {
  std::vector<Data> all = load_entries(path, options);
  if (all.size() == 1) return std::move(all[0]);
  std::string list;
  for (const Data& each : all) list += fmt::format("\n  {}  {}", printable(each.source), each.title);
  fail<FileError>("'{}' has {} entries; name one of them:{}", printable(path), all.size(), list);
}

}  // namespace kernsmith::scattering

#include "rows.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

std::string csv_cell(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "nan" : value.dump();
  std::string text = printable(value.get<std::string>());
  // A spreadsheet would take a file of such a name for a formula.
  if (text.find_first_of("=+-@") == 0) text.insert(0, "./");
  return text.find_first_of(",;\" ") == text.npos ? text : '"' + replace_all(text, "\"", "\"\"") + '"';
}

}  // namespace

CsvRows::CsvRows(const std::string& path, bool json, const std::vector<std::string>& inputs) : prints_(path == "-") {
  if (prints_ && json) fail<UsageError>("--json and --save - would both print; give one");
  if (prints_ || path.empty()) return;
  check_output("--save", path, {".csv"}, inputs);
  file_.emplace(path);
}

void CsvRows::add(const Json& row) {
  if (!is_wanted()) return;
  std::vector<std::string> names, cells;
  for (const auto& [key, value] : row.items()) {
    for (std::size_t i = 0; i < (value.is_array() ? value.size() : 1); ++i) {
      if (!has_header_) names.push_back(value.is_array() ? fmt::format("{}_{}", key, i) : key);
      cells.push_back(csv_cell(value.is_array() ? value[i] : value));
    }
  }
  if (!std::exchange(has_header_, true)) pending_ += join(names, ",") + "\n";
  pending_ += join(cells, ",") + "\n";
  if (prints_) fmt::print("{}", std::exchange(pending_, {}));
  if (pending_.size() > 1 << 16) file_->write(std::exchange(pending_, {}));
}

void CsvRows::commit() {
  if (file_) file_->write(pending_), file_->commit();
}

Json rounded(double value) { return std::isfinite(value) ? Json(*parse_real(fmt::format("{:.8g}", value))) : Json(); }

}  // namespace kernsmith::cli

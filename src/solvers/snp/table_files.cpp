#include <algorithm>
#include <cmath>
#include <cstring>
#include <kernsmith/solvers/snp.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/table/lines.hpp"
#include "io/table/numbers.hpp"

namespace kernsmith::snp {
namespace {

std::vector<std::int64_t> whole_numbers(const std::string& path, Shape& shape) {
  const io::HostArray array = io::read_array(path, {.dtype = DType::Int64});
  shape = array.shape;
  std::vector<std::int64_t> numbers(array.data.size() / sizeof(std::int64_t));
  if (!numbers.empty()) std::memcpy(numbers.data(), array.data.data(), array.data.size());
  return numbers;
}

// NumPy and spreadsheets also write 1.0 and 1E+00.
std::optional<std::int64_t> whole_cell(std::string_view cell) {
  const double value = io::parse_plain<double>(cell).value_or(NAN);
  if (value != std::floor(value) || std::abs(value) > 1e15) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

// All three columns may hold numbers, so only a header can tell that they are in another order.
void check_rule_header(const io::Cells& cells, const std::string& path) {
  constexpr std::string_view names[] = {"neuron", "guard", "delay"};
  for (std::size_t i = 0; i < cells.size() && cells.size() > 1; ++i) {
    std::string name(cells[i]);
    for (char& c : name) c = static_cast<char>(c | 0x20);
    if (const auto* known = std::ranges::find(names, name);
        known != std::end(names) && known != names + std::min(i, 3UL))
      fail<FileError>("cannot read '{}': column {} is the {}; expected the order {}", path, i + 1, name,
                      join(names, ", "));
  }
}

std::vector<MatrixRule> read_rules(const std::string& path) {
  const std::string text = read_text_file(path);
  io::Lines lines = io::find_lines(text, {});
  lines.rows.insert(lines.rows.begin(), lines.preamble.begin(), lines.preamble.end());
  std::vector<MatrixRule> rules;
  for (const io::Line& line : lines.rows) {
    const std::string_view row = trim(line.text);
    const std::size_t mark = row.find_first_of(",;\t");
    const io::Cells cells = io::cells_of(row, mark == row.npos ? ' ' : row[mark]);
    const bool is_header = rules.empty() && row.find_first_of("0123456789") == row.npos;
    if (is_header) {
      // Blanks also divide the words of a title.
      if (mark != row.npos || cells.size() == 3) check_rule_header(cells, path);
      continue;
    }
    const auto neuron = whole_cell(cells[0]), delay = cells.size() == 3 ? whole_cell(cells[2]) : 0;
    if (cells.size() < 2 || cells.size() > 3 || !neuron || !delay) {
      fail<FileError>("cannot read '{}': line {} is {}; expected a neuron's number, a guard and perhaps a delay", path,
                      line.number, io::excerpt(row));
    }
    const auto count = whole_cell(cells[1]);
    rules.push_back({*neuron, count ? std::to_string(*count) : std::string(cells[1]), *delay});
  }
  return rules;
}

}  // namespace

System load(const std::string& configuration, const std::string& matrix, const std::string& rules) {
  Shape shape;
  const std::vector<std::int64_t> start = whole_numbers(configuration, shape);
  if (shape.size() != 1)
    fail<FileError>("'{}' has shape {}; expected a configuration, in one row or column", configuration,
                    format_shape(shape));
  const std::vector<std::int64_t> entries = whole_numbers(matrix, shape);
  const std::size_t width = shape.size() == 2 ? shape[1] : start.size() == 1 ? 1 : entries.size();
  std::vector<std::vector<std::int64_t>> rows;
  for (std::size_t at = 0; at < entries.size(); at += width) rows.emplace_back(&entries[at], &entries[at] + width);
  try {
    return System::from_matrix(start, rows, read_rules(rules));
  } catch (const ArgumentError& error) {
    fail<FileError>("cannot read '{}' with '{}' and '{}': {}", configuration, matrix, rules, error.what());
  }
}

}  // namespace kernsmith::snp

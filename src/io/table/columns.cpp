#include "io/table/columns.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "io/table/labeled.hpp"
#include "io/table/numbers.hpp"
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
                names.empty() ? ", and no header with as many names"
                              : " (" + names.substr(2) + (heading.columns > 20 ? ", ...)" : ")"),
                pick.empty() ? "give --column with" : excerpt(pick) + " is not", names.empty() ? "" : "name or its ");
}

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
    const std::string text = normalize_text(std::move(bytes));
    const LabeledTable table(text, options, picks);
    if (!table.is_usable()) throw;
    std::vector<Column> columns;
    for (const std::string& pick : picks) {
      const std::size_t column = find_column(table.heading(), pick);
      columns.push_back(
          {table.heading().names.empty() ? "" : table.heading().names[column], table.read(column, path, options)});
    }
    for (const std::string& doubt : table.doubts()) warn(fmt::format("'{}': {}", path, doubt));
    return columns;
  }
  return pick_columns(whole, heading, picks);
}

}  // namespace kernsmith::io

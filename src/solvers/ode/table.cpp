#include <algorithm>
#include <kernsmith/solvers/ode/sweep.hpp>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/load.hpp"
#include "solvers/ode/run/job.hpp"

namespace kernsmith::ode {

Table Table::load(const std::string& path, std::vector<std::string> columns, const LoadOptions& options) {
  io::TableHeading heading;
  io::HostArray array = io::read_array(path, options, &heading);
  const std::vector<std::string>& header = heading.names;
  if (columns.empty()) {
    columns = header;
    // pandas and R number the rows in a first column with no name.
    if (!columns.empty() && columns[0].empty()) columns.erase(columns.begin());
  }
  if (columns.empty()) fail<FileError>("'{}' has no header that names each of its columns", path);
  if (columns.size() > max_inputs)
    fail<FileError>("'{}' has {} columns, and a sweep can set {}; pick some with the columns option", path,
                    columns.size(), max_inputs);
  const bool is_by_name =
      std::ranges::all_of(columns, [&](const auto& name) { return std::ranges::count(header, name) == 1; });
  const auto width = std::ssize(is_by_name ? header : columns);
  if (array.shape.size() == 1 && (heading.columns > 0 ? std::cmp_equal(heading.columns, width) : width == 1))
    array.shape = {array.shape[0] / width, width};
  if (array.shape.size() != 2 || array.shape[1] != width)
    fail<FileError>("'{}' has the shape {}, but {} named", path, format_shape(array.shape),
                    format_count(width, "column"));
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == "-" && !is_by_name) continue;
    const std::size_t in_header = std::ranges::find(header, columns[i]) - header.begin();
    if (!is_by_name && in_header < header.size() && header[std::min(i, header.size() - 1)] != columns[i]) {
      fail<FileError>(
          "'{}': its header lacks some of the columns' names, so they go by position, but it has {:.40} at another",
          path, printable(columns[i]));
    }
    places.push_back(is_by_name ? in_header : i);
  }
  if (!is_by_name) std::erase(columns, "-");
  if (std::ssize(places) == width && std::ranges::is_sorted(places))
    return {std::move(columns), io::to_device(array, Device("cpu"))};

  const std::size_t item = size_of(array.dtype), rows = array.shape[0];
  io::HostArray chosen{
      array.dtype, {array.shape[0], std::ssize(columns)}, std::vector<std::byte>(rows * columns.size() * item)};
  for (std::size_t to = 0; to < columns.size(); ++to) {
    for (std::size_t row = 0; row < rows; ++row)
      std::copy_n(&array.data[(row * width + places[to]) * item], item,
                  &chosen.data[(row * columns.size() + to) * item]);
  }
  return {std::move(columns), io::to_device(chosen, Device("cpu"))};
}

}  // namespace kernsmith::ode

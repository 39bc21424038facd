#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/load_options.hpp>
#include <map>

namespace kernsmith::ode {

/// Numbers with a name for each column.
struct Table {
  std::vector<std::string> columns;
  Array values;  ///< Rows by columns, on any device.

  /// A text table with a header, from which `columns` may choose; or any array file whose columns they name.
  /// Throws FileError.
  static Table load(const std::string& path, std::vector<std::string> columns = {}, const LoadOptions& options = {});
};

struct GridAxis {
  std::string name;
  std::vector<double> values;
};

struct Draw {
  /// `a` and `b` are the bounds; or the mean and standard deviation; or, for LogNormal, the median and the standard
  /// deviation of the natural logarithm.
  enum Kind { Uniform, LogUniform, Normal, LogNormal };

  std::string name;
  Kind kind = Uniform;
  double a = 0;
  double b = 1;
};

/// The runs of a simulation, by what they set: parameters, initial values and compartments. There is one for each row
/// of the table, point of the grid, sample and repeat, in that order with the last counting fastest. At most 2^40.
struct Sweep {
  std::map<std::string, double> values = {};  ///< The same in every run.
  std::optional<Table> table = {};
  std::vector<GridAxis> grid = {};
  std::vector<Draw> random = {};
  /// How many times `random` is drawn, for each row and point.
  std::int64_t samples = 1;
  /// Runs that differ only in their noise.
  std::int64_t repeats = 1;
};

}  // namespace kernsmith::ode

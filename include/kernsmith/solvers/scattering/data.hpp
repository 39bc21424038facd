#pragma once

#include <kernsmith/solvers/scattering/points.hpp>
#include <optional>
#include <string>

namespace kernsmith::scattering {

/// One measured curve or detector image, with its points in the file's order.
struct Data {
  Points points = {};
  std::vector<double> intensity = {};
  std::vector<double> uncertainty = {};  ///< One standard deviation; may be empty.
  /// "1/cm" if the file's unit can be converted to that, else the file's own word. Empty if it names none.
  std::string unit = {};
  std::string title = {};
  std::string source = {};  ///< What `load` takes to read it again.
};

/// For files that do not say.
struct DataOptions {
  /// Such as "1/nm". Without it, a text file is in 1/Ang unless its header names another unit.
  std::string q_unit = {};
  /// The columns of a text file, from q, I, dI, dq, qx, qy, dqx, dqy, dql, dqw and mask; "-" skips one.
  std::vector<std::string> columns = {};
  /// A text file's decimal mark, '.' or ','. Giving it also allows thousands marks. Unset: found from the file.
  std::optional<char> decimal = {};
};

/// Every entry of a file of column text, NIST's 1-D or 2-D text, canSAS XML or NXcanSAS, told apart by content.
/// "FILE:N" picks one entry, counted from 0. Throws FileError.
std::vector<Data> load_entries(const std::string& path, const DataOptions& options = {});

/// The same, and throws FileError if there are several.
Data load(const std::string& path, const DataOptions& options = {});

}  // namespace kernsmith::scattering

#pragma once

#include <kernsmith/solvers/scattering/data.hpp>
#include <span>

namespace kernsmith::scattering {

enum class Column {
  Skipped,
  Q,
  Qy,
  Intensity,
  Uncertainty,
  Dq,
  DqFullWidth,
  DqTangential,
  SlitLength,
  SlitWidth,
  Mask
};

/// What each of a text file's `count` columns holds: by the option, else by the names in its header, else q, I, dI and
/// dq. A guess adds to `doubts`. Throws io::Refusal.
std::vector<Column> name_columns(std::span<const std::string_view> header, std::size_t count,
                                 const DataOptions& options, std::vector<std::string>& doubts);

/// What turns its q into 1/Ang: by the option, else by a unit in the lines around its rows, else 1.
double q_factor_of_text(std::span<const std::string_view> lines, const DataOptions& options);

/// Whether some line names `count` columns, with q among them.
bool has_names(std::span<const std::string_view> header, std::size_t count);

}  // namespace kernsmith::scattering

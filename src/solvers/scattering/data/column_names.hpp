#pragma once

#include <kernsmith/solvers/scattering/data.hpp>
#include <span>

namespace kernsmith::scattering {

enum class Column { Skipped, Q, Qy, Intensity, Uncertainty, Dq, DqTangential, SlitLength, SlitWidth, Mask };

/// What each of a text file's `count` columns holds: by the option, else by the names in its header, else q, I, dI and
/// dq. Throws io::Refusal.
std::vector<Column> name_columns(std::span<const std::string_view> header, std::size_t count,
                                 const DataOptions& options);

/// What turns its q into 1/Ang: by the option, else by a unit that the header gives to q, else 1.
double q_factor_of_header(std::span<const std::string_view> header, const DataOptions& options);

}  // namespace kernsmith::scattering

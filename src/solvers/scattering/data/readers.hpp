#pragma once

#include <cstdint>
#include <kernsmith/solvers/scattering/data.hpp>
#include <optional>

/// The formats of measured data. Each throws io::Refusal, and leaves `source` empty.
namespace kernsmith::scattering {

Data read_columns(std::string_view text, const DataOptions& options, std::vector<std::string>& doubts);
std::vector<Data> read_cansas(std::string_view text, const DataOptions& options);
std::vector<Data> read_nxcansas(const std::string& path, std::uint64_t bytes, const DataOptions& options);

/// What turns q in a unit such as "1/nm" or "nm^{-1}" into 1/Ang. Nothing for an unknown one.
std::optional<double> q_factor(std::string_view unit);
/// The same for the unit that a file gives to `what`. If it gives none that is known, the option counts.
double q_factor(std::string_view what, std::string_view unit, const DataOptions& options);

/// What turns an intensity into 1/cm, if anything does.
std::optional<double> intensity_factor(std::string_view unit);

}  // namespace kernsmith::scattering

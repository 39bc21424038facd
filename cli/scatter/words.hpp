#pragma once

#include <kernsmith/solvers/scattering.hpp>

#include "commands.hpp"

/// The meaning of the words that `scatter eval` and `scatter fit` share. These throw UsageError.
namespace kernsmith::cli {

/// A finite number. `flag` is for the message.
double parse_finite(std::string_view flag, std::string_view text);

scattering::DataOptions parse_data_options(const ScatterFlags& flags);
scattering::Model open_model(const ScatterFlags& flags);
scattering::IntensityOptions parse_intensity_options(const ScatterFlags& flags, const Device& device, double cutoff);

/// The arguments of the form NAME=VALUE, unless a file has that name; and the others.
Values parse_parameters(const ScatterFlags& flags);
std::vector<std::string> data_files(const ScatterFlags& flags);

/// Replaces the resolution, if a flag gives one.
void apply_resolution(const ScatterFlags& flags, scattering::Points& points);

/// Unless `path` is empty: it must end in one of `suffixes`, which have blanks between them, must be none of the
/// inputs, and must be in a folder that can be written.
void check_output(std::string_view flag, const std::string& path, std::string_view suffixes, const ScatterFlags& flags);

}  // namespace kernsmith::cli

#pragma once

#include "io/host_array.hpp"
#include "numerics_commands.hpp"
#include "saves.hpp"

namespace kernsmith::cli {

/// On the device that the flags and the type call for: float32 and complex64 as they are, and all else in double
/// precision, unless `dtype` is given.
Array place_numbers(io::HostArray numbers, const std::string& device, std::optional<DType> dtype);

/// The flags' file, so placed.
Array load_data(const DataFlags& flags);

/// On the host.
std::vector<double> as_doubles(const Array& array);

/// `flags.saves`, of which none may replace the file.
std::vector<Save> parse_result_saves(const DataFlags& flags, const std::vector<std::string>& known);

/// Its device, type and shape.
Json describe_data(const Array& data);

}  // namespace kernsmith::cli

#pragma once

#include <kernsmith/argument.hpp>
#include <kernsmith/parameter.hpp>

namespace kernsmith::detail {

/// The reason that an argument does not fit, to follow "and got"; nothing if it fits.
using Misfit = std::optional<std::string>;

/// Checks an array against a pointer.
Misfit check_array(const Parameter& parameter, const View& view, const DeviceState& device);

/// Writes the `parameter.size` bytes of a value.
Misfit convert_value(const Parameter& parameter, const Argument& argument, std::byte* to);

/// Such as "an array of float32 with shape (3,)" or "a number".
std::string describe(const Argument& argument);

}  // namespace kernsmith::detail

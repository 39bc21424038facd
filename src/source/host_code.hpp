#pragma once

#include "source/declaration.hpp"

namespace kernsmith::source {

/// Whether CUDA source marks the declaration as belonging to the device.
bool is_marked_for_device(const Declaration& declaration);

/// Keeps what CUDA source marks for the device, and the types, constants and plain functions that this uses.
void remove_host_code(Declarations& declarations);

}  // namespace kernsmith::source

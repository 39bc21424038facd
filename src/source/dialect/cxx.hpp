#pragma once

#include "source/dialect/dialects.hpp"

namespace kernsmith::source {

/// The last step of both languages towards C++: adapts the declarations to the dialect, and emits them.
void finish_cxx(const Unit& unit);

}  // namespace kernsmith::source

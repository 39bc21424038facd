#pragma once

#include <memory>

#include "solvers/ode/sbml/library.hpp"

namespace kernsmith::ode {

/// The model of an SBML file, which keeps its document alive. Throws ArgumentError for a file with errors, and
/// UnsupportedError for level 1 or a package.
std::shared_ptr<Model_t> parse_sbml(const std::string& text);

}  // namespace kernsmith::ode

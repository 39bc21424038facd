#pragma once

#include "term.hpp"

namespace kernsmith::cli {

/// The arguments of a call in a formula; a name is empty where none was written.
using Given = std::vector<std::pair<std::string, Term>>;

/// Calls the array library. Throws ArgumentError if there is no such function, or the arguments do not fit it.
Term call_function(const std::string& name, Given arguments, const Device& device, Random& random);

}  // namespace kernsmith::cli

#pragma once

#include <sbml/SBMLTypes.h>

#include "base/library.hpp"

namespace kernsmith::ode {

/// Opened when the first model needs it, since loading it takes longer than starting all the rest.
/// Throws UnsupportedError if it is missing.
const Library& sbml_library();

template <class Function>
Function* sbml_function(const char* name) {
  Function* function = nullptr;
  sbml_library().bind(function, name);
  return function;
}

/// A function of libSBML's C interface, with the type that its header declares.
#define KS_SBML(name)                                                   \
  ([] {                                                                 \
    static auto* const function = sbml_function<decltype(name)>(#name); \
    return function;                                                    \
  }())

inline std::string or_empty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace kernsmith::ode

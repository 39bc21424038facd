#pragma once

#include <kernsmith/program_options.hpp>
#include <string_view>

#include "source/preprocess/macros.hpp"

namespace kernsmith::source {

/// What a header that is not the user's own is for.
enum class HeaderKind {
  Unknown,
  Implied,   ///< Only host code needs it, or the preludes supply what kernels need from it.
  Standard,  ///< A C++ header that kernels can use.
  Toolkit,   ///< A device library of the CUDA toolkit.
};

HeaderKind classify_header(std::string_view name);

/// The constants of the C headers, and those of the language. With a precision, limits follow it.
const MacroTable& standard_macros(Language language, std::optional<Precision> precision);

}  // namespace kernsmith::source

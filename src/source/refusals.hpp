#pragma once

#include "source/declaration.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// The error message for the first construct in `declaration` that `target` cannot run; empty if there is none.
/// `declared` holds the names that the source itself declares.
std::string find_refusal(const Declaration& declaration, const Names& declared, Language language,
                         const Target& target);

/// "FILE:LINE: error: CONSTRUCT cannot run on TARGET".
std::string refusal(const Token& token, std::string_view construct, const Target& target);

}  // namespace kernsmith::source

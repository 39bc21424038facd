#pragma once

#include "source/token.hpp"

namespace kernsmith::source {

/// The value of an integer expression by the rules of #if, where a name counts as 0. Throws CompileError at `where`.
std::int64_t evaluate_constant(const Tokens& tokens, Range range, const Token& where);

}  // namespace kernsmith::source

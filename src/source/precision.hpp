#pragma once

#include <kernsmith/program_options.hpp>

#include "source/token.hpp"

namespace kernsmith::source {

/// Makes every floating type, literal and math function that of `precision`.
void apply_precision(Tokens& tokens, Language language, Precision precision);

/// Makes every floating literal a float.
void make_literals_single(Tokens& tokens);

}  // namespace kernsmith::source

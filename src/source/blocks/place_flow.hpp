#pragma once

#include "source/blocks/sampled_value.hpp"
#include "source/declaration.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Takes the expressions of `declarations` through `sampler`, in the order of the text. Values are followed through
/// local variables, pointers that move, and what functions return; anywhere else they are lost. It takes any tokens.
void follow_places(const std::vector<const Declaration*>& declarations, Language language, Sampler& sampler);

}  // namespace kernsmith::source

#pragma once

#include <optional>

#include "source/blocks/sampled_value.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Such as "threadIdx.x" or "get_local_id(0)".
struct PlaceUse {
  PlaceWord word;
  std::optional<int> axis;  ///< Unless it is not spelled out.
  std::size_t end;          ///< After the axis, or else after the word.
};

/// The one that starts at `index`, if any.
std::optional<PlaceUse> read_place(const Tokens& tokens, std::size_t index, Language language);

std::string spell_place(PlaceWord word, int axis, Language language);

}  // namespace kernsmith::source

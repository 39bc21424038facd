#include "source/blocks/place_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace kernsmith::source {
namespace {

std::span<const std::string_view> place_names(Language language) {
  static constexpr std::array<std::string_view, 4> cuda{"threadIdx", "blockIdx", "blockDim", "gridDim"};
  static constexpr std::array<std::string_view, 6> opencl{"get_local_id",   "get_group_id",  "get_local_size",
                                                          "get_num_groups", "get_global_id", "get_global_size"};
  if (language == Language::Cuda) return cuda;
  return opencl;
}

}  // namespace

std::optional<PlaceUse> read_place(const Tokens& tokens, std::size_t index, Language language) {
  const std::span<const std::string_view> names = place_names(language);
  const auto found = std::ranges::find(names, at(tokens, index).text);
  if (found == names.end()) return std::nullopt;
  const auto word = static_cast<PlaceWord>(found - names.begin());
  const bool is_cuda = language == Language::Cuda;
  static constexpr std::array endings{". x", ". y", ". z", "( 0 )", "( 1 )", "( 2 )"};
  for (int axis = 0; axis < 3; ++axis) {
    if (matches(tokens, index + 1, endings.at(axis + (is_cuda ? 0 : 3))))
      return PlaceUse{word, axis, index + (is_cuda ? 3 : 4)};
  }
  return PlaceUse{word, std::nullopt, index + 1};
}

std::string spell_place(PlaceWord word, int axis, Language language) {
  const std::string_view name = place_names(language)[static_cast<int>(word)];
  return language == Language::Cuda ? fmt::format("{}.{}", name, "xyz"[axis]) : fmt::format("{}({})", name, axis);
}

}  // namespace kernsmith::source

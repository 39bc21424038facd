#include "source/blocks/block_use.hpp"

#include <fmt/core.h>

#include "source/blocks/place_flow.hpp"
#include "source/blocks/place_words.hpp"

namespace kernsmith::source {

void BlockUse::read(const Declaration& declaration, const std::vector<bool>& is_total) {
  declarations_.push_back(&declaration);
  for (std::size_t i = 0; i < declaration.tokens.size(); ++i) {
    if (is_total[i] || !declaration.tokens[i].is_identifier()) continue;
    const std::optional<PlaceUse> use = read_place(declaration.tokens, i, language_);
    for (int axis = 0; use && axis < 3; ++axis)
      is_used_.at(axis).at(static_cast<int>(use->word)) |= use->axis.value_or(axis) == axis;
  }
}

std::string BlockUse::dependence(const std::array<bool, 3>& is_flat) const {
  Sampler sampler(is_flat);
  follow_places(declarations_, language_, sampler);
  const SampledValue* const stray = sampler.stray();
  if (stray == nullptr) return {};
  const auto spelled = [&](PlaceWord word) { return spell_place(word, stray->axis, language_); };
  using enum PlaceWord;
  if (uses(Thread, stray->axis) != uses(Block, stray->axis)) {
    const bool has_threads = uses(Thread, stray->axis);
    return fmt::format("{} without {}", spelled(has_threads ? Thread : Block), spelled(has_threads ? Block : Thread));
  }
  if (uses(Thread, stray->axis) && !uses(BlockSize, stray->axis))
    return fmt::format("{} without {}", spelled(Thread), spelled(BlockSize));
  return fmt::format("{} outside an index in the grid", spelled(stray->word));
}

void BlockUse::choose_rule(const std::string& cooperation, KernelInfo& kernel) const {
  using enum PlaceWord;
  for (int axis = 1; axis < 3; ++axis)
    kernel.is_flat.at(axis) = uses(Block, axis) && !uses(Thread, axis) && !uses(Global);
  const bool is_single = uses(Block) && !uses(Thread) && !uses(Global);
  kernel.block_reason = !cooperation.empty() || is_single ? cooperation : dependence(kernel.is_flat);
  if (!kernel.block_reason.empty()) {
    kernel.block_rule = BlockRule::Given;
  } else if (is_single) {
    kernel.block_rule = BlockRule::Single;
  } else {
    kernel.block_rule = uses(GridSize) || uses(GlobalSize) ? BlockRule::Divisor : BlockRule::Any;
  }
  kernel.one_dimensional = language_ == Language::Cuda && kernel.block_rule == BlockRule::Any;
  for (int axis = 1; axis < 3; ++axis) kernel.one_dimensional &= !uses(Block, axis) && !uses(Thread, axis);
}

}  // namespace kernsmith::source

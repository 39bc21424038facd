#include "source/block_use.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

constexpr std::array<std::string_view, 4> cuda_places{"threadIdx", "blockIdx", "blockDim", "gridDim"};
constexpr std::array<std::string_view, 6> opencl_places{"get_local_id",   "get_group_id",  "get_local_size",
                                                        "get_num_groups", "get_global_id", "get_global_size"};

// Whether the block's size at `size` is added to an index or scaled by a number, and not only a factor of an index.
bool is_offset(const Tokens& tokens, Range size) {
  const Token& before = at(tokens, size.begin - 1);
  const Token& after = at(tokens, size.end);
  if (matches(tokens, size.end, "* gridDim") || matches(tokens, size.end, "* get_num_groups")) return false;
  if (before == "*" && at(tokens, size.begin - 2).kind == Token::Number) return true;
  if (after == "*") return at(tokens, size.end + 1).kind == Token::Number;
  return before == "+" || before == "+=" || (before != "*" && before != ")" && after == "+");
}

// Whether `value` is all that a declared variable starts with.
bool initializes(const Tokens& tokens, Range value) {
  const Token &type = at(tokens, value.begin - 3), &after = at(tokens, value.end);
  return at(tokens, value.begin - 1) == "=" && at(tokens, value.begin - 2).is_identifier() &&
         ((type.is_identifier() && type != "else" && type != "do") || type == ",") && (after == ";" || after == ",");
}

}  // namespace

std::optional<BlockUse::Word> BlockUse::word_of(const Token& token) const {
  for (std::size_t word = 0; word < (is_cuda_ ? cuda_places.size() : opencl_places.size()); ++word) {
    if (token == (is_cuda_ ? cuda_places.at(word) : opencl_places.at(word))) return static_cast<Word>(word);
  }
  return std::nullopt;
}

std::string BlockUse::spelled(Word word, int axis) const {
  return is_cuda_ ? fmt::format("{}.{}", cuda_places.at(word), "xyz"[axis])
                  : fmt::format("{}({})", opencl_places.at(word), axis);
}

void BlockUse::read(const Tokens& tokens, const std::vector<bool>& is_skipped) {
  copies_.clear();
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    part_compares_ |= token == "==" || token == "!=";
    if (token == ";" || token == "{" || token == "}" || token == "[" || token == "]" || is_assignment(token) ||
        (token == "," && depth == 0)) {
      close_part();
    } else if (const auto word = is_skipped[i] ? std::nullopt : word_of(token)) {
      note(tokens, i, *word);
    } else if (const auto copy = copies_.find(token.text);
               copy != copies_.end() && at(tokens, i - 1) != "." && at(tokens, i - 1) != "->") {
      ++axes_.at(copy->second.second).part.at(copy->second.first);
    }
  }
  close_part();
}

void BlockUse::note(const Tokens& tokens, std::size_t i, Word word) {
  const Range place{i, i + (is_cuda_ ? 3 : 4)};
  has_offset_ |= word == BlockSize && is_offset(tokens, place);
  static constexpr std::array endings{". x", ". y", ". z", "( 0 )", "( 1 )", "( 2 )"};
  for (int axis = 0; axis < 3; ++axis) {
    if (!matches(tokens, i + 1, endings.at(axis + (is_cuda_ ? 0 : 3)))) continue;
    ++axes_.at(axis).all.at(word);
    if (word < Global && initializes(tokens, place)) {
      copies_[tokens[i - 2].text] = {word, axis};
    } else {
      ++axes_.at(axis).part.at(word);
    }
    return;
  }
  for (Axis& axis : axes_) ++axis.all.at(word);
}

// However they are spelled, an index in the grid has one each of Thread, Block and BlockSize, and the number of threads
// has one each of BlockSize and GridSize.
void BlockUse::close_part() {
  for (Axis& axis : axes_) {
    const Counts part = std::exchange(axis.part, {});
    const bool is_paired = part[Thread] == part[Block];
    const bool is_global = is_paired && part[BlockSize] == part[Block] + part[GridSize];
    // Such as "blockIdx.x == 0 && threadIdx.x == 0".
    const bool picks_an_end = is_paired && part_compares_ && part[BlockSize] == part[GridSize];
    axis.has_global_index |= part[Global] > 0 || (is_global && part[Thread] > 0);
    if (is_global || picks_an_end || axis.stray) continue;
    if (is_paired) {
      axis.stray = part[BlockSize] < part[GridSize] ? GridSize : part[BlockSize] > 0 ? BlockSize : Block;
    } else {
      axis.stray = part[Thread] > part[Block] ? Thread : Block;
    }
  }
  part_compares_ = false;
}

bool BlockUse::uses(Word word) const {
  return std::ranges::any_of(axes_, [&](const Axis& axis) { return axis.all.at(word) > 0; });
}

std::string BlockUse::dependence_along(int axis) const {
  const Axis& along = axes_.at(axis);
  const Counts& all = along.all;
  if (all[Thread] > 0 && (all[Block] == 0 || all[BlockSize] == 0))
    return fmt::format("{} without {}", spelled(Thread, axis), spelled(all[Block] == 0 ? Block : BlockSize, axis));
  if (along.has_global_index && along.stray)
    return fmt::format("{} outside an index in the grid", spelled(*along.stray, axis));
  const bool others_have_threads = uses(Global) || (axis == 0 && uses(Thread));
  if (all[Block] > 0 && all[Thread] == 0 && others_have_threads)
    return fmt::format("{} without {}", spelled(Block, axis), spelled(Thread, axis));
  return {};
}

void BlockUse::choose_rule(const std::string& cooperation, KernelInfo& kernel) const {
  std::string& reason = kernel.block_reason = cooperation;
  if (reason.empty() && has_offset_)
    reason = fmt::format("{} as a stride or an offset", is_cuda_ ? cuda_places[BlockSize] : opencl_places[BlockSize]);
  for (int axis = 0; axis < 3 && reason.empty(); ++axis) reason = dependence_along(axis);
  if (!reason.empty()) {
    kernel.block_rule = BlockRule::Given;
  } else if (uses(Block) && !uses(Thread)) {
    kernel.block_rule = BlockRule::Single;
  } else {
    kernel.block_rule = uses(GridSize) || uses(GlobalSize) ? BlockRule::Divisor : BlockRule::Any;
  }
  kernel.one_dimensional = is_cuda_ && kernel.block_rule == BlockRule::Any;
  for (int axis = 1; axis < 3; ++axis) {
    const Counts& all = axes_.at(axis).all;
    kernel.is_flat.at(axis) = all[Block] > 0 && all[Thread] == 0;
    kernel.one_dimensional &= all[Block] + all[Thread] == 0;
  }
}

}  // namespace kernsmith::source

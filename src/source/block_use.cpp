#include "source/block_use.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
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

// Whether only some digits of `value` are used, as in "threadIdx.x % 32".
bool is_cut(const Tokens& tokens, Range value) {
  const Token &before = at(tokens, value.begin - 1), &after = at(tokens, value.end);
  return after == "%" || after == "/" ||
         ((before == "(" || before == "=") && (after == "&" || after == "^" || after == ">>"));
}

bool is_member(const Tokens& tokens, std::size_t i) { return at(tokens, i - 1) == "." || at(tokens, i - 1) == "->"; }

bool may_end_type(const Token& token) { return token.is_identifier() && token != "else" && token != "do"; }

template <class Place>
void add_place(Place& sum, const Place& more) {
  for (std::size_t axis = 0; axis < sum.size(); ++axis)
    std::ranges::transform(sum[axis], more[axis], sum[axis].begin(), std::plus<>());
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

void BlockUse::read(const Declaration& declaration, const std::vector<bool>& is_skipped) {
  const Tokens& tokens = declaration.tokens;
  std::vector<Part> outer;
  Place of_pointer{};
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    part_.depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    part_.compares |= token == "==" || token == "!=";
    if (token == "[") {
      outer.push_back(std::exchange(part_, {.place = std::exchange(of_pointer, {})}));
    } else if (token == "]" && !outer.empty()) {
      close_part();
      part_ = outer.back();
      outer.pop_back();
    } else if (token == ";" || token == "{" || token == "}" || (token == "," && part_.depth == 0) ||
               (part_.target != nullptr && part_.depth < part_.target_depth)) {
      close_part();
    } else if (is_assignment(token)) {
      assign(tokens, i);
    } else if (token == "return" && declaration.kind == Declaration::Function && !declaration.is_kernel()) {
      close_part();
      part_.target = &functions_[at(tokens, declaration.name_at).text], part_.target_depth = part_.depth;
    } else if (const auto word = is_skipped[i] ? std::nullopt : word_of(token)) {
      note(tokens, i, *word);
    } else if (token.is_identifier() && i != declaration.name_at) {
      add_place(at(tokens, i + 1) == "[" ? of_pointer : part_.place, take(tokens, i));
    }
  }
  close_part();
  forget(variables_);
}

void BlockUse::note(const Tokens& tokens, std::size_t i, Word word) {
  const Range place{i, i + (is_cuda_ ? 3 : 4)};
  has_offset_ |= word == BlockSize && is_offset(tokens, place);
  static constexpr std::array endings{". x", ". y", ". z", "( 0 )", "( 1 )", "( 2 )"};
  const auto is_along = [&](int axis) { return matches(tokens, i + 1, endings.at(axis + (is_cuda_ ? 0 : 3))); };
  const bool names_axis = is_along(0) || is_along(1) || is_along(2);
  for (int axis = 0; axis < 3; ++axis) {
    if (names_axis && !is_along(axis)) continue;
    ++axes_.at(axis).all.at(word);
    ++part_.place.at(axis).at(word);
    if (word == Thread && is_cut(tokens, place)) axes_.at(axis).stray = Thread;
  }
}

BlockUse::Place BlockUse::take(const Tokens& tokens, std::size_t i) {
  Pieces& pieces = at(tokens, i + 1) == "(" ? functions_ : variables_;
  const auto found = pieces.find(tokens[i].text);
  const bool is_set = is_assignment(at(tokens, i + 1)) && at(tokens, i - 1) != "*";
  if (found == pieces.end() || is_member(tokens, i) || is_set) return {};
  found->second.is_lost = false;
  part_.reads_target |= part_.target == &found->second;
  return found->second.place;
}

void BlockUse::assign(const Tokens& tokens, std::size_t i) {
  const Token& before = at(tokens, i - 2);
  const bool declares = before == "," || may_end_type(before == "*" ? at(tokens, i - 3) : before);
  close_part();
  if (!at(tokens, i - 1).is_identifier() || is_member(tokens, i - 1) || (before == "*" && !declares)) return;
  part_.target = &variables_[tokens[i - 1].text], part_.target_depth = part_.depth;
  part_.declares_target = declares && tokens[i] == "=";
  part_.reads_target = tokens[i] != "=";
  if (part_.reads_target) part_.place = part_.target->place;
}

// However they are spelled, an index in the grid has one each of Thread, Block and BlockSize, and the number of threads
// has one each of BlockSize and GridSize. In "(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x" they share a factor.
BlockUse::Place BlockUse::leftovers() {
  Place left = std::exchange(part_.place, {});
  const bool spans_axes = std::ranges::count_if(left, [](const Counts& each) { return each[Block] > 0; }) > 1;
  for (int axis = 0; axis < 3; ++axis) {
    Counts& part = left.at(axis);
    const bool is_paired = part[Thread] == part[Block];
    const int spare = part[Block] + part[GridSize] - part[BlockSize];
    const bool shares_factor = spans_axes && part[Block] > 0 && spare > 0 && spare <= part[GridSize];
    const bool is_global = is_paired && (spare == 0 || shares_factor);
    // Such as "blockIdx.x == 0 && threadIdx.x == 0".
    const bool picks_an_end = is_paired && part_.compares && part[BlockSize] == part[GridSize];
    axes_.at(axis).has_global_index |= part[Global] > 0 || (is_global && part[Thread] > 0);
    if (is_global || picks_an_end) part = {};
    part[Global] = part[GlobalSize] = 0;
  }
  return left;
}

void BlockUse::close_part() {
  const Place left = leftovers();
  const Part part = std::exchange(part_, {.depth = part_.depth});
  // Counts can double with each statement.
  const bool is_huge = std::ranges::any_of(left, [](const Counts& each) { return std::ranges::max(each) > 64; });
  if (part.target == nullptr || is_huge) return note_strays(left);
  // A plain assignment may be in a branch, so it takes nothing away.
  if (!part.declares_target && !part.reads_target && part.target->place != Place{}) {
    if (left != part.target->place) note_strays(left);
    return;
  }
  *part.target = {left, !part.declares_target};
}

void BlockUse::note_strays(const Place& place) {
  for (int axis = 0; axis < 3; ++axis) {
    const Counts& part = place.at(axis);
    std::optional<Word>& stray = axes_.at(axis).stray;
    if (stray || part == Counts{}) continue;
    if (part[Thread] == part[Block]) {
      stray = part[BlockSize] < part[GridSize] ? GridSize : part[BlockSize] > 0 ? BlockSize : Block;
    } else {
      stray = part[Thread] > part[Block] ? Thread : Block;
    }
  }
}

void BlockUse::forget(Pieces& pieces) {
  for (const auto& [name, piece] : std::exchange(pieces, {})) {
    if (piece.is_lost) note_strays(piece.place);
  }
}

bool BlockUse::uses(Word word) const {
  return std::ranges::any_of(axes_, [&](const Axis& axis) { return axis.all.at(word) > 0; });
}

std::string BlockUse::dependence_along(int axis) const {
  const Axis& along = axes_.at(axis);
  const Counts& all = along.all;
  if (all[Thread] > 0 && (all[Block] == 0 || all[BlockSize] == 0))
    return fmt::format("{} without {}", spelled(Thread, axis), spelled(all[Block] == 0 ? Block : BlockSize, axis));
  if ((along.has_global_index || all[Thread] > 0) && along.stray)
    return fmt::format("{} outside an index in the grid", spelled(*along.stray, axis));
  const bool others_have_threads = uses(Global) || (axis == 0 && uses(Thread));
  if (all[Block] > 0 && all[Thread] == 0 && others_have_threads)
    return fmt::format("{} without {}", spelled(Block, axis), spelled(Thread, axis));
  return {};
}

void BlockUse::choose_rule(const std::string& cooperation, KernelInfo& kernel) {
  forget(functions_);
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

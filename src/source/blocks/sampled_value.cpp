#include "source/blocks/sampled_value.hpp"

#include <algorithm>
#include <functional>
#include <optional>

namespace kernsmith::source {
namespace {

struct Launches {
  std::uint64_t index, threads;
  std::array<std::uint64_t, 2> blocks;
};

// Along one axis. The samples are all choices of one for each axis, with the first thread first and the last one last.
// The others are at an end of its block, or in a block at an end, in one of its two launches only.
constexpr std::array<Launches, 6> sampled_launches{{{0, 6144, {4, 1024}},
                                                    {1, 48, {1, 8}},
                                                    {5234, 7680, {32, 240}},
                                                    {6, 105, {7, 5}},
                                                    {198, 220, {22, 5}},
                                                    {3071, 3072, {1024, 3}}}};
constexpr std::size_t sample_count = 2 * sampled_launches.size() * sampled_launches.size() * sampled_launches.size();

std::optional<std::uint64_t> arithmetic(std::string_view binary, std::uint64_t a, std::uint64_t b) {
  if (binary == "+") return a + b;
  if (binary == "-") return a - b;
  if (binary == "*") return a * b;
  if (binary == "<<" && b < 32) return a << b;
  return std::nullopt;
}

std::optional<std::uint64_t> logic(std::string_view binary, std::uint64_t a, std::uint64_t b) {
  if (binary == "==" || binary == "!=") return (a == b) == (binary == "==");
  if (binary == "&&") return a != 0 && b != 0;
  if (binary == "||") return a != 0 || b != 0;
  return std::nullopt;
}

// Samples cannot stand for every test. They do for those that ask either for the grid's first thread or for its last.
bool is_sampled_test(std::string_view binary, SampledValue& result) {
  if (binary == "==" || binary == "!=") {
    const auto is_met = [&](std::size_t at) {
      return result.samples[at] == result.samples[at + 1] && (result.samples[at] == 1) == (binary == "==");
    };
    // The negation of a test asks for the same end.
    if (!result.tests_first && !result.tests_last) {
      result.tests_first = is_met(0), result.tests_last = is_met(sample_count - 2);
      return result.tests_first != result.tests_last;
    }
  }
  return !result.tests_first || !result.tests_last;
}

}  // namespace

SampledValue unknown_value(std::string_view name, std::uint64_t first, std::uint64_t second) {
  std::uint64_t hash = std::hash<std::string_view>()(name);
  for (const std::uint64_t each : {first, second}) hash = (hash ^ hash >> 29 ^ each) * 0x9e3779b97f4a7c15U;
  return {hash | 1};
}

Sampler::Sampler(const std::array<bool, 3>& is_flat) {
  for (std::size_t axis = 0, period = 2; axis < 3; ++axis, period *= sampled_launches.size()) {
    for (std::size_t i = 0; i < sample_count; ++i) {
      const Launches& launches = sampled_launches.at(i / period % sampled_launches.size());
      const std::uint64_t block = is_flat.at(axis) ? 1 : launches.blocks.at(i % 2);
      const std::array words{launches.index % block, launches.index / block, block, launches.threads / block};
      for (std::size_t word = 0; word < words.size(); ++word) places_.at(axis).at(word).push_back(words.at(word));
    }
  }
  tiled_ = {numbering_by_tiles(2), numbering_by_tiles(3)};
}

std::vector<std::uint64_t> Sampler::numbering_by_tiles(int rank) const {
  std::vector<std::uint64_t> numbers(sample_count);
  for (const auto& [index, size] :
       {std::pair(PlaceWord::Block, PlaceWord::GridSize), {PlaceWord::Thread, PlaceWord::BlockSize}}) {
    for (int axis = rank - 1; axis >= 0; --axis) {
      const auto& along = places_.at(axis);
      for (std::size_t i = 0; i < sample_count; ++i)
        numbers[i] = numbers[i] * along.at(static_cast<int>(size))[i] + along.at(static_cast<int>(index))[i];
    }
  }
  return numbers;
}

SampledValue Sampler::place(PlaceWord word, int axis) {
  has_index_ |= word == PlaceWord::Global;
  if (word < PlaceWord::Global) {
    const auto& along = places_.at(axis);
    const std::vector<std::uint64_t>& samples = along.at(static_cast<int>(word));
    const bool is_flat = along[static_cast<int>(PlaceWord::BlockSize)][0] == 1;
    if (!is_flat) return {0, samples, word, axis, word == PlaceWord::Thread};
    if (word == PlaceWord::BlockSize) return {1};
  }
  return unknown_value("place", static_cast<std::uint64_t>(word), axis);
}

SampledValue Sampler::apply(std::string_view binary, const SampledValue& left, const SampledValue& right) {
  if (!left.depends_on_block() && !right.depends_on_block()) {
    const std::optional<std::uint64_t> number = arithmetic(binary, left.number, right.number);
    return number ? SampledValue{*number} : unknown_value(binary, left.number, right.number);
  }
  SampledValue result = left.depends_on_block() ? left : right;
  result.has_thread = left.has_thread || right.has_thread, result.is_stored = false;
  result.tests_first = left.tests_first || right.tests_first, result.tests_last = left.tests_last || right.tests_last;
  for (std::size_t i = 0; i < sample_count; ++i) {
    const std::uint64_t a = left.depends_on_block() ? left.samples[i] : left.number;
    const std::uint64_t b = right.depends_on_block() ? right.samples[i] : right.number;
    std::optional<std::uint64_t> sample = arithmetic(binary, a, b);
    if (!sample) sample = logic(binary, a, b);
    if (!sample) return unknown_value(binary, lose(left), lose(right));
    result.samples[i] = *sample;
  }
  return settle(binary, std::move(result));
}

SampledValue Sampler::settle(std::string_view binary, SampledValue result) {
  const std::vector<std::uint64_t>& samples = result.samples;
  // What is alike in all samples may yet differ for a thread that is none of them.
  const bool is_hidden = std::ranges::count(samples, samples[0]) == sample_count;
  if (is_hidden || !is_sampled_test(binary, result)) return {lose(result)};
  SampledValue settled = unknown_value("index");
  bool agrees = true;
  for (std::size_t i = 0; i < sample_count && agrees; i += 2) {
    agrees = samples[i] == samples[i + 1];
    settled = unknown_value("", settled.number, samples[i]);
  }
  if (agrees) {
    has_index_ |= result.has_thread;
  } else if (std::ranges::count(tiled_, samples) > 0) {
    if (tiled_index_.depends_on_block() && tiled_index_.samples != samples) lose(result);
    tiled_index_ = std::move(result);
  } else {
    return result;
  }
  return settled;
}

std::uint64_t Sampler::lose(const SampledValue& value) {
  if (!stray_.depends_on_block()) stray_ = value;
  return value.number;
}

const SampledValue* Sampler::stray() const {
  if (stray_.depends_on_block()) return &stray_;
  return has_index_ && tiled_index_.depends_on_block() ? &tiled_index_ : nullptr;
}

}  // namespace kernsmith::source

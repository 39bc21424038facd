#include "words.hpp"

#include <algorithm>
#include <filesystem>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "flags.hpp"

namespace kernsmith::cli {

std::vector<double> parse_numbers(std::string_view flag, const std::string& text,
                                  std::initializer_list<std::size_t> counts, std::string_view form) {
  const std::vector<std::string_view> words = split(text, ",:");
  std::vector<double> numbers;
  for (const std::string_view word : words) {
    if (const std::optional<double> number = parse_real(trim(word))) numbers.push_back(*number);
  }
  if (numbers.size() != words.size() || std::ranges::count(counts, numbers.size()) == 0)
    fail<UsageError>("{} is '{}'; expected {}", flag, printable(text), form);
  return numbers;
}

std::array<double, 2> parse_pair(std::string_view flag, const std::string& text) {
  const std::vector<double> numbers = parse_numbers(flag, text, {1, 2}, "a number, or one for y and one for x");
  return {numbers.front(), numbers.back()};
}

std::optional<DType> parse_pixel_type(const std::string& word) {
  if (word.empty()) return {};
  for (int i = 0; i <= static_cast<int>(DType::Complex128); ++i) {
    if (name_of(static_cast<DType>(i)) == word) return static_cast<DType>(i);
  }
  fail<UsageError>("--dtype is '{}'; expected a type such as uint8, int16 or float32", printable(word));
}

imaging::MatchOptions parse_match_options(const FrameFlags& flags, const Device& device) {
  imaging::MatchOptions options{
      {}, {}, flags.order, flags.levels, flags.tolerance, flags.iterations, flags.min_correlation};
  if (!flags.region.empty()) {
    const Shape ends = parse_extents(flags.region, ",").value_or(Shape{});
    if (ends.size() != 4)
      fail<UsageError>("--region is '{}'; expected X0,Y0,X1,Y1 in whole pixels", printable(flags.region));
    options.region = {ends[0], ends[1], ends[2], ends[3]};
  }
  if (!flags.mask.empty()) options.mask = imaging::load_image(flags.mask, device);
  return options;
}

void check_output(std::string_view flag, const std::string& path, const std::vector<std::string_view>& suffixes,
                  const std::vector<std::string>& inputs) {
  if (path.empty()) return;
  if (std::ranges::none_of(suffixes, [&](std::string_view suffix) { return path.ends_with(suffix); }))
    fail<UsageError>("{} is '{}'; expected a name that ends in {}", flag, printable(path), join(suffixes, " or "));
  const std::string identity = file_identity(path);
  if (identity.empty()) {
    const OutputFile trial(path);
  } else if (std::ranges::any_of(inputs, [&](const std::string& input) { return file_identity(input) == identity; })) {
    fail<UsageError>("{} would replace '{}', which is an input", flag, printable(path));
  }
}

}  // namespace kernsmith::cli

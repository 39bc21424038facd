#include "words.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"

namespace kernsmith::cli {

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
      {}, {}, flags.order, flags.levels, flags.tolerance, flags.max_iterations, flags.min_correlation};
  if (!flags.region.empty()) {
    const Shape ends = parse_extents(flags.region, ",").value_or(Shape{});
    if (ends.size() != 4)
      fail<UsageError>("--region is '{}'; expected X0,Y0,X1,Y1 in whole pixels", printable(flags.region));
    options.region = {ends[0], ends[1], ends[2], ends[3]};
  }
  if (!flags.mask.empty()) options.mask = imaging::load_image(flags.mask, device);
  return options;
}

}  // namespace kernsmith::cli

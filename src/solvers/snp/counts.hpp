#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace kernsmith::snp::detail {

constexpr std::int64_t most_spikes = INT32_MAX;

/// first, first + period, first + 2 period and so on; only `first` if the period is 0.
struct Progression {
  std::int64_t first = 0;
  std::int64_t period = 0;

  auto operator<=>(const Progression&) const = default;
};

/// The lengths of the words of a regular expression over one letter, which are always a union of progressions.
using Counts = std::vector<Progression>;

/// The operations of one expression. They throw ArgumentError for a result of more than 1,024 progressions or with
/// numbers above `most_spikes`, and once they have taken too many steps together.
class Reduction {
 public:
  Counts either(Counts a, const Counts& b);
  Counts followed(const Counts& a, const Counts& b);
  Counts repeated(const Counts& a, std::int64_t times);
  Counts starred(const Counts& a);

 private:
  Counts simplified(Counts all);
  void spend(std::size_t steps);

  std::size_t steps_ = 0;
};

}  // namespace kernsmith::snp::detail

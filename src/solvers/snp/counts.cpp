#include "solvers/snp/counts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/errors.hpp"

namespace kernsmith::snp::detail {
namespace {

constexpr std::size_t most_progressions = 1024, most_unsimplified = 1 << 15, most_steps = 20'000'000;

[[noreturn]] void refuse_intricate() {
  fail<ArgumentError>("the expression is too intricate: it needs more than {} arithmetic progressions",
                      most_progressions);
}

// `outer` has a period.
bool contains(const Progression& outer, const Progression& inner) {
  return inner.first >= outer.first && (inner.first - outer.first) % outer.period == 0 &&
         inner.period % outer.period == 0;
}

}  // namespace

void Reduction::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ > most_steps)
    fail<ArgumentError>("the expression is too intricate: it takes more than {} steps to reduce", most_steps);
}

Counts Reduction::simplified(Counts all) {
  spend(all.size() * std::bit_width(all.size()));
  // What contains another then comes before it.
  std::ranges::sort(all, {},
                    [](const Progression& each) { return std::tuple(each.period == 0, each.period, each.first); });
  all.erase(std::unique(all.begin(), all.end()), all.end());
  Counts kept;
  for (const Progression& each : all) {
    const auto found = std::ranges::find_if(
        kept, [&](const Progression& outer) { return outer.period == 0 || contains(outer, each); });
    spend(found - kept.begin());
    if (found != kept.end() && found->period != 0) continue;
    if (each.first > most_spikes) fail<ArgumentError>("it counts more than {} spikes", most_spikes);
    if (kept.size() == most_progressions) refuse_intricate();
    kept.push_back(each);
  }
  return kept;
}

Counts Reduction::either(Counts a, const Counts& b) {
  a.insert(a.end(), b.begin(), b.end());
  return simplified(std::move(a));
}

Counts Reduction::followed(const Counts& a, const Counts& b) {
  Counts sums;
  for (const Progression& x : a) {
    for (const Progression& y : b) {
      // Multiples of the longer period soon fall on the remainders of the shorter one again.
      const auto [shorter, longer] = std::minmax(x.period, y.period);
      const std::int64_t remainders = shorter == 0 ? 1 : shorter / std::gcd(shorter, longer);
      if (sums.size() + static_cast<std::size_t>(remainders) > most_unsimplified) refuse_intricate();
      for (std::int64_t k = 0; k < remainders; ++k)
        sums.push_back({x.first + y.first + k * longer, shorter == 0 ? longer : shorter});
    }
  }
  return simplified(std::move(sums));
}

Counts Reduction::repeated(const Counts& a, std::int64_t times) {
  if (times == 0) return {{0, 0}};
  const Counts half = repeated(a, times / 2), even = followed(half, half);
  return times % 2 == 0 ? even : followed(even, a);
}

Counts Reduction::starred(const Counts& a) {
  Counts all{{0, 0}};
  for (const Progression& each : a) {
    const Counts multiples{{0, each.first}};
    all = followed(all, each.period == 0 ? multiples : either({{0, 0}}, followed({each}, multiples)));
  }
  return all;
}

}  // namespace kernsmith::snp::detail

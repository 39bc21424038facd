#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kernsmith::detail {
namespace {

constexpr std::size_t first_samples = 4;
constexpr std::size_t most_prospects = 4096;
/// Alone, the forest is slow to follow a slope to its top, and the smooth model keeps falling off cliffs.
constexpr double smooth_share = 0.5;

}  // namespace

Search::Search(const Space& space, const TuneOptions& options, const std::vector<std::size_t>& numbers, bool is_guided)
    : space_(space), numbers_(numbers), is_guided_(is_guided), is_taken_(numbers.size()), order_(numbers.size()) {
  for (const auto& [name, choices] : options.space) {
    std::vector<float>& places = coordinates_.emplace_back();
    for (const Value& choice : choices) {
      const auto* size = choice.get_if<std::int64_t>();
      if (size != nullptr && *size >= 0) places.push_back(std::log2(std::max(static_cast<float>(*size), 0.5F)));
    }
    const bool are_sizes = places.size() == choices.size();
    ranges_.push_back(are_sizes ? std::ranges::max(places) - std::ranges::min(places) : 0);
    if (are_sizes) continue;
    places.resize(choices.size());
    std::iota(places.begin(), places.end(), 0.0F);
  }
  std::iota(order_.begin(), order_.end(), 0);
  // The first stays first, since it is the reference unless another is named.
  if (is_guided) std::shuffle(order_.begin() + 1, order_.end(), generator_);
}

Point Search::point_of(std::size_t candidate) const {
  const std::vector<std::size_t> choices = space_.choices(numbers_[candidate]);
  Point point;
  for (std::size_t i = 0; i < choices.size(); ++i) point.push_back(coordinates_[i][choices[i]]);
  return point;
}

// Speeds, not times, so that the models attend to the fast candidates.
void Search::report(std::size_t candidate, std::optional<double> seconds) {
  is_taken_[candidate] = true;
  worked_ += seconds.has_value();
  if (is_guided_) samples_.push_back({point_of(candidate), seconds ? 1 / std::max(*seconds, 1e-9) : 0});
}

void Search::refit() {
  fitted_ = samples_.size();
  const SmoothModel smooth(samples_, ranges_);
  const Forest forest(samples_, generator_);
  prospects_.clear();
  const std::size_t start = generator_() % order_.size();
  for (std::size_t i = 0; i < order_.size() && prospects_.size() < most_prospects; ++i) {
    const std::size_t candidate = order_[(start + i) % order_.size()];
    if (is_taken_[candidate]) continue;
    const Point point = point_of(candidate);
    const Forecast a = forest.forecast(point);
    const Forecast b = smooth.forecast(point);
    prospects_.push_back(
        {candidate, {std::lerp(a.mean, b.mean, smooth_share), std::lerp(a.deviation, b.deviation, smooth_share)}});
  }
}

std::optional<std::size_t> Search::most_promising() {
  std::erase_if(prospects_, [&](const Prospect& each) { return is_taken_[each.candidate]; });
  if (prospects_.empty() || samples_.size() > fitted_ + fitted_ / 50) refit();
  // Each choice gives uncertainty another weight, so that those made at one time differ.
  const double daring = 3 * std::generate_canonical<double, 24>(generator_);
  const auto best = std::ranges::max_element(
      prospects_, {}, [&](const Prospect& each) { return each.speed.mean + daring * each.speed.deviation; });
  return best == prospects_.end() ? std::nullopt : std::optional(best->candidate);
}

std::optional<std::size_t> Search::next() {
  std::optional<std::size_t> candidate;
  if (is_guided_ && worked_ >= first_samples) {
    candidate = most_promising();
  } else {
    while (in_order_ < order_.size() && is_taken_[order_[in_order_]]) ++in_order_;
    if (in_order_ < order_.size()) candidate = order_[in_order_];
  }
  if (candidate) is_taken_[*candidate] = true;
  return candidate;
}

}  // namespace kernsmith::detail

#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kernsmith::detail {
namespace {

constexpr std::size_t first_samples = 4;
constexpr std::size_t most_prospects = 4096;
/// What any trial takes besides, in seconds.
constexpr double least_cost = 0.01;

double expected_gain(const Forecast& speed, double best) {
  const double deviation = std::max(speed.deviation, 1e-9 * best), lead = (speed.mean - best) / deviation;
  const double density = std::exp(-lead * lead / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return deviation * (lead * std::erfc(-lead / std::numbers::sqrt2) / 2 + density);
}

}  // namespace

Search::Search(const Space& space, const TuneOptions& options, const std::vector<std::size_t>& numbers, bool is_guided)
    : space_(space),
      numbers_(numbers),
      is_guided_(is_guided),
      is_taken_(numbers.size()),
      is_reported_(numbers.size()),
      order_(numbers.size()) {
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
void Search::report(std::size_t candidate, std::optional<double> seconds, std::optional<double> cost) {
  is_taken_[candidate] = is_reported_[candidate] = true;
  while (first_open_ < is_reported_.size() && is_reported_[first_open_]) ++first_open_;
  worked_ += seconds.has_value();
  if (!is_guided_) return;
  std::erase(under_way_, candidate);
  speeds_.push_back({point_of(candidate), seconds ? 1 / std::max(*seconds, 1e-9) : 0});
  if (cost) log_costs_.push_back({point_of(candidate), std::log(*cost + least_cost)});
}

void Search::refit() {
  fitted_ = speeds_.size();
  // Those under way count as if they had come out as expected, so that the next choices differ from them.
  const SmoothModel known(speeds_, ranges_);
  std::vector<Sample> assumed = speeds_, successes = speeds_;
  for (const std::size_t candidate : under_way_)
    assumed.push_back({point_of(candidate), known.forecast(point_of(candidate)).mean});
  for (Sample& sample : successes) sample.value = sample.value > 0;
  const SmoothModel speed(std::move(assumed), ranges_);
  const Forest success(std::move(successes), generator_);
  const Forest log_cost(log_costs_.empty() ? std::vector{Sample{speeds_[0].point, 0}} : log_costs_, generator_);
  const double best = std::ranges::max(speeds_, {}, &Sample::value).value;
  prospects_.clear();
  const std::size_t start = generator_() % order_.size();
  for (std::size_t i = 0; i < order_.size() && prospects_.size() < most_prospects; ++i) {
    const std::size_t candidate = order_[(start + i) % order_.size()];
    if (is_taken_[candidate]) continue;
    const Point point = point_of(candidate);
    // The smooth model knows nothing where candidates fail, and so hopes for much there.
    const double trust = std::pow(success.forecast(point), 4);
    prospects_.push_back(
        {candidate, trust * expected_gain(speed.forecast(point), best), std::exp(log_cost.forecast(point))});
  }
}

std::optional<std::size_t> Search::most_promising(double seconds_left) {
  std::erase_if(prospects_, [&](const Prospect& each) { return is_taken_[each.candidate]; });
  if (prospects_.empty() || speeds_.size() > fitted_ + fitted_ / 50) refit();
  const auto best = std::ranges::max_element(
      prospects_, {}, [&](const Prospect& each) { return std::pair(each.cost < seconds_left, each.gain / each.cost); });
  return best == prospects_.end() ? std::nullopt : std::optional(best->candidate);
}

std::optional<std::size_t> Search::next(double seconds_left) {
  std::optional<std::size_t> candidate;
  if (is_guided_ && worked_ >= first_samples) {
    candidate = most_promising(seconds_left);
  } else if (is_guided_ && worked_ == 0 && first_open_ > 0) {
    // The first has failed, and the reference is the next in order that runs.
    const auto open = std::find(is_taken_.begin() + static_cast<std::ptrdiff_t>(first_open_), is_taken_.end(), false);
    if (open != is_taken_.end()) candidate = open - is_taken_.begin();
  } else {
    while (in_order_ < order_.size() && is_taken_[order_[in_order_]]) ++in_order_;
    if (in_order_ < order_.size()) candidate = order_[in_order_];
  }
  if (candidate) is_taken_[*candidate] = true;
  if (candidate && is_guided_) under_way_.push_back(*candidate);
  return candidate;
}

}  // namespace kernsmith::detail

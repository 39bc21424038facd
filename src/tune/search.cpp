#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kernsmith::detail {
namespace {

constexpr std::size_t first_samples = 8;
constexpr int tree_count = 32;
constexpr std::size_t most_forecasts = 4096;
constexpr std::size_t most_paired = 12;

std::vector<float> coordinates_of(const std::vector<Value>& choices) {
  std::vector<float> all;
  for (const Value& choice : choices) {
    const auto* integer = choice.get_if<std::int64_t>();
    if (integer != nullptr && *integer > 0) all.push_back(std::log2(static_cast<float>(*integer)));
  }
  if (all.size() == choices.size()) return all;
  all.resize(choices.size());
  std::iota(all.begin(), all.end(), 0.0F);
  return all;
}

}  // namespace

Search::Search(const Space& space, const TuneOptions& options, const std::vector<std::size_t>& numbers, bool is_guided)
    : space_(space), numbers_(numbers), is_guided_(is_guided), is_taken_(numbers.size()), order_(numbers.size()) {
  for (const auto& [name, choices] : options.space) coordinates_.push_back(coordinates_of(choices));
  std::iota(order_.begin(), order_.end(), 0);
  // The first stays first, since it is the reference unless another is named.
  if (is_guided) std::shuffle(order_.begin() + 1, order_.end(), generator_);
}

// What counts is often a product or a ratio, such as a block's threads or a tile's shape.
Search::Features Search::features_of(std::size_t candidate) const {
  const std::vector<std::size_t> choices = space_.choices(numbers_[candidate]);
  Features features;
  for (std::size_t i = 0; i < choices.size(); ++i) features.push_back(coordinates_[i][choices[i]]);
  for (std::size_t i = 0; i < std::min(choices.size(), most_paired); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      features.insert(features.end(), {features[i] + features[j], features[i] - features[j]});
  }
  return features;
}

void Search::report(std::size_t candidate, std::optional<double> seconds) {
  is_taken_[candidate] = true;
  worked_ += seconds.has_value();
  if (is_guided_) samples_.push_back({features_of(candidate), seconds});
}

void Search::grow(std::vector<TreeNode>& tree, std::span<const Sample*> samples) {
  double total = 0;
  for (const Sample* sample : samples) total += sample->cost;
  const auto count = static_cast<double>(samples.size());
  TreeNode node{.cost = total / count};
  double best_gain = 1e-12;
  const std::size_t features = samples[0]->features.size();
  for (std::size_t attempt = 0; attempt < (samples.size() > 1 ? features / 3 + 2 : 0); ++attempt) {
    const std::size_t feature = generator_() % features;
    const auto [least, most] = std::minmax_element(
        samples.begin(), samples.end(),
        [&](const Sample* a, const Sample* b) { return a->features[feature] < b->features[feature]; });
    const float threshold = std::lerp((*least)->features[feature], (*most)->features[feature],
                                      std::generate_canonical<float, 24>(generator_));
    double below = 0;
    double count_below = 0;
    for (const Sample* sample : samples) {
      if (sample->features[feature] <= threshold) below += sample->cost - node.cost, ++count_below;
    }
    const double gain =
        count_below > 0 && count_below < count ? below * below / count_below / (count - count_below) : 0;
    if (gain > best_gain) best_gain = gain, node = {feature, threshold, 1, node.cost};
  }
  const std::size_t at = tree.size();
  tree.push_back(node);
  if (node.above == 0) return;
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): by their features.
  const auto middle = std::partition(samples.begin(), samples.end(), [&](const Sample* sample) {
    return sample->features[node.feature] <= node.threshold;
  });
  grow(tree, {samples.begin(), middle});
  tree[at].above = tree.size();
  grow(tree, {middle, samples.end()});
}

// The cost is minus the speed, so that the trees spend their splits on the fast candidates.
void Search::refit() {
  fitted_ = samples_.size();
  double fastest = INFINITY;
  for (const Sample& sample : samples_) fastest = std::min(fastest, sample.seconds.value_or(INFINITY));
  std::vector<const Sample*> samples;
  for (Sample& sample : samples_) {
    sample.cost = -fastest / sample.seconds.value_or(INFINITY);
    samples.push_back(&sample);
  }
  std::array<std::vector<TreeNode>, tree_count> trees;
  for (std::vector<TreeNode>& tree : trees) grow(tree, samples);
  forecasts_.clear();
  const std::size_t start = generator_() % order_.size();
  for (std::size_t i = 0; i < order_.size() && forecasts_.size() < most_forecasts; ++i) {
    const std::size_t candidate = order_[(start + i) % order_.size()];
    if (is_taken_[candidate]) continue;
    const Features features = features_of(candidate);
    double sum = 0;
    double squares = 0;
    for (const std::vector<TreeNode>& tree : trees) {
      std::size_t at = 0;
      while (tree[at].above != 0) at = features[tree[at].feature] <= tree[at].threshold ? at + 1 : tree[at].above;
      sum += tree[at].cost;
      squares += tree[at].cost * tree[at].cost;
    }
    const double mean = sum / tree_count;
    forecasts_.push_back({candidate, mean, std::sqrt(std::max(squares / tree_count - mean * mean, 0.0))});
  }
}

std::optional<std::size_t> Search::next() {
  if (is_guided_ && worked_ >= first_samples) {
    std::erase_if(forecasts_, [&](const Forecast& each) { return is_taken_[each.candidate]; });
    if (forecasts_.empty() || samples_.size() > fitted_ + fitted_ / 50) refit();
    // Each choice gives uncertainty another weight, so that those made at one time differ.
    const double daring = 2 * std::generate_canonical<double, 24>(generator_);
    const auto best = std::min_element(forecasts_.begin(), forecasts_.end(), [&](const Forecast& a, const Forecast& b) {
      return a.mean - daring * a.deviation < b.mean - daring * b.deviation;
    });
    if (best == forecasts_.end()) return std::nullopt;
    is_taken_[best->candidate] = true;
    return best->candidate;
  }
  while (in_order_ < order_.size() && is_taken_[order_[in_order_]]) ++in_order_;
  if (in_order_ == order_.size()) return std::nullopt;
  is_taken_[order_[in_order_]] = true;
  return order_[in_order_];
}

}  // namespace kernsmith::detail

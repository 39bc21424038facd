#include <algorithm>
#include <cmath>

#include "tune/speed_models.hpp"

namespace kernsmith::detail {
namespace {

constexpr std::size_t most_paired = 12;

// What counts is often a product or a ratio, such as a block's threads or a tile's shape.
Point with_pairs(Point point) {
  for (std::size_t i = 0, count = std::min(point.size(), most_paired); i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) point.insert(point.end(), {point[i] + point[j], point[i] - point[j]});
  }
  return point;
}

}  // namespace

Forest::Forest(std::vector<Sample> samples, std::minstd_rand& generator) {
  for (Sample& sample : samples) sample.point = with_pairs(std::move(sample.point));
  for (std::vector<Node>& tree : trees_) grow(tree, samples, generator);
}

void Forest::grow(std::vector<Node>& tree, std::span<Sample> samples, std::minstd_rand& generator) {
  double total = 0;
  for (const Sample& sample : samples) total += sample.value;
  const auto count = static_cast<double>(samples.size());
  Node node{.value = total / count};
  double best_gain = 1e-12 * node.value * node.value;
  const std::size_t features = samples[0].point.size();
  for (std::size_t attempt = 0; attempt < (samples.size() > 1 ? features / 3 + 2 : 0); ++attempt) {
    const std::size_t feature = generator() % features;
    const auto [least, most] =
        std::ranges::minmax_element(samples, {}, [&](const Sample& sample) { return sample.point[feature]; });
    const float threshold =
        std::lerp(least->point[feature], most->point[feature], std::generate_canonical<float, 24>(generator));
    double below = 0;
    double count_below = 0;
    for (const Sample& sample : samples) {
      if (sample.point[feature] <= threshold) below += sample.value - node.value, ++count_below;
    }
    const double gain =
        count_below > 0 && count_below < count ? below * below / count_below / (count - count_below) : 0;
    if (gain > best_gain) best_gain = gain, node = {feature, threshold, 1, node.value};
  }
  const std::size_t at = tree.size();
  tree.push_back(node);
  if (node.above == 0) return;
  const auto middle = std::partition(samples.begin(), samples.end(), [&](const Sample& sample) {
    return sample.point[node.feature] <= node.threshold;
  });
  grow(tree, {samples.begin(), middle}, generator);
  tree[at].above = tree.size();
  grow(tree, {middle, samples.end()}, generator);
}

double Forest::forecast(const Point& point) const {
  const Point features = with_pairs(point);
  double sum = 0;
  for (const std::vector<Node>& tree : trees_) {
    std::size_t at = 0;
    while (tree[at].above != 0) at = features[tree[at].feature] <= tree[at].threshold ? at + 1 : tree[at].above;
    sum += tree[at].value;
  }
  return sum / static_cast<double>(trees_.size());
}

}  // namespace kernsmith::detail

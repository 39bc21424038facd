#include <algorithm>
#include <cmath>
#include <numeric>

#include "tune/speed_models.hpp"

namespace kernsmith::detail {
namespace {

/// The variances of the level that all candidates share, and of what no neighbor tells, such as timing noise.
constexpr double level = 0.5;
constexpr double noise = 0.01;
/// Of more only the fastest count, since a fit takes time in the cube of their number.
constexpr std::size_t most_samples = 128;

double dot(std::span<const double> a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

double covariance(const Point& a, const Point& b, const std::vector<float>& ranges) {
  float squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const float apart = ranges[i] > 0 ? (a[i] - b[i]) / ranges[i] : (a[i] != b[i] ? 0.7F : 0);
    squares += 11 * apart * apart / static_cast<float>(a.size());
  }
  const float distance = std::sqrt(squares);
  return level + (1 + distance + squares / 3) * std::exp(-distance);
}

double unexplained(const std::vector<double>& whitened) { return std::max(1 + level - dot(whitened, whitened), 0.0); }

}  // namespace

SmoothModel::SmoothModel(std::vector<Sample> samples, std::vector<float> ranges)
    : samples_(std::move(samples)), ranges_(std::move(ranges)) {
  std::erase_if(samples_, [](const Sample& sample) { return sample.value == 0; });
  std::ranges::stable_sort(samples_, std::greater(), &Sample::value);
  samples_.resize(std::min(samples_.size(), most_samples));
  const auto count = static_cast<double>(samples_.size());
  for (const Sample& sample : samples_) mean_ += sample.value / count;
  for (const Sample& sample : samples_) {
    std::vector<double> row = whitened_covariances(sample.point);
    row.push_back(std::sqrt(unexplained(row) + noise));
    factor_.push_back(std::move(row));
    whitened_speeds_.push_back(sample.value - mean_);
  }
  deviation_ = std::sqrt(dot(whitened_speeds_, whitened_speeds_) / count);
  whiten(whitened_speeds_);
}

void SmoothModel::whiten(std::span<double> numbers) const {
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = (numbers[i] - dot(numbers.first(i), factor_[i])) / factor_[i][i];
}

std::vector<double> SmoothModel::whitened_covariances(const Point& point) const {
  std::vector<double> row(factor_.size());
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = covariance(point, samples_[i].point, ranges_);
  whiten(row);
  return row;
}

Forecast SmoothModel::forecast(const Point& point) const {
  const std::vector<double> row = whitened_covariances(point);
  return {mean_ + dot(row, whitened_speeds_), deviation_ * std::sqrt(unexplained(row))};
}

}  // namespace kernsmith::detail

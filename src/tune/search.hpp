#pragma once

#include <optional>
#include <random>

#include "tune/space.hpp"

namespace kernsmith::detail {

/// Chooses which candidate to try next, by a forest of randomized trees that is fitted to the times so far.
class Search {
 public:
  /// Candidates go by their position in `numbers`. Unless it `is_guided`, they come in order.
  Search(const Space& space, const TuneOptions& options, const std::vector<std::size_t>& numbers, bool is_guided);

  /// One that has been neither handed out nor reported.
  std::optional<std::size_t> next();
  /// With no seconds, it failed.
  void report(std::size_t candidate, std::optional<double> seconds);

 private:
  using Features = std::vector<float>;

  struct Sample {
    Features features;
    std::optional<double> seconds;
    double cost = 0;
  };
  struct TreeNode {
    std::size_t feature = 0;
    float threshold = 0;
    std::size_t above = 0;  ///< 0 in a leaf. The branch below is the next node.
    double cost = 0;
  };
  struct Forecast {
    std::size_t candidate;
    double mean, deviation;
  };

  Features features_of(std::size_t candidate) const;
  void grow(std::vector<TreeNode>& tree, std::span<const Sample*> samples);
  void refit();

  const Space& space_;
  const std::vector<std::size_t>& numbers_;
  const bool is_guided_;
  /// For each open value and each of its choices: the logarithm if all are positive numbers, else a position.
  std::vector<std::vector<float>> coordinates_;
  std::vector<bool> is_taken_;
  std::vector<std::size_t> order_;
  std::size_t in_order_ = 0;
  std::vector<Sample> samples_;
  std::size_t fitted_ = 0;
  std::size_t worked_ = 0;
  std::vector<Forecast> forecasts_;
  std::minstd_rand generator_;
};

}  // namespace kernsmith::detail

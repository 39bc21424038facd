#pragma once

#include <optional>

#include "tune/space.hpp"
#include "tune/speed_models.hpp"

namespace kernsmith::detail {

/// Chooses which candidate to try next, by models that are fitted to the times so far.
class Search {
 public:
  /// Candidates go by their position in `numbers`. Unless it `is_guided`, they come in order.
  Search(const Space& space, const TuneOptions& options, const std::vector<std::size_t>& numbers, bool is_guided);

  /// One that has been neither handed out nor reported.
  std::optional<std::size_t> next();
  /// With no seconds, it failed.
  void report(std::size_t candidate, std::optional<double> seconds);

 private:
  struct Prospect {
    std::size_t candidate;
    Forecast speed;
  };

  Point point_of(std::size_t candidate) const;
  void refit();
  std::optional<std::size_t> most_promising();

  const Space& space_;
  const std::vector<std::size_t>& numbers_;
  const bool is_guided_;
  /// For each open value and each of its choices.
  std::vector<std::vector<float>> coordinates_;
  std::vector<float> ranges_;
  std::vector<bool> is_taken_;
  std::vector<std::size_t> order_;
  std::size_t in_order_ = 0;
  std::vector<Sample> samples_;
  std::size_t fitted_ = 0;
  std::size_t worked_ = 0;
  std::vector<Prospect> prospects_;
  std::minstd_rand generator_;
};

}  // namespace kernsmith::detail

#pragma once

#include <optional>

#include "tune/space.hpp"
#include "tune/speed_models.hpp"

namespace kernsmith::detail {

/// Chooses which candidate to try next, by models that are fitted to the times so far: the one with the greatest
/// expected gain for each second that it takes to try.
class Search {
 public:
  /// Candidates go by their position in `numbers`. Unless it `is_guided`, they come in order.
  Search(const Space& space, const TuneOptions& options, const std::vector<std::size_t>& numbers, bool is_guided);

  /// One that has been neither handed out nor reported, and if possible one that is done in the seconds that are left.
  std::optional<std::size_t> next(double seconds_left);
  /// With no seconds, it failed. `cost` is how long its compile and its timing took, if that is known.
  void report(std::size_t candidate, std::optional<double> seconds, std::optional<double> cost = {});

  /// The first in the space's order that has not been reported.
  std::size_t first_open() const { return first_open_; }

 private:
  struct Prospect {
    std::size_t candidate;
    double gain;  ///< By how much it is expected to beat the best.
    double cost;
  };

  Point point_of(std::size_t candidate) const;
  void refit();
  std::optional<std::size_t> most_promising(double seconds_left);

  const Space& space_;
  const std::vector<std::size_t>& numbers_;
  const bool is_guided_;
  /// For each open value and each of its choices.
  std::vector<std::vector<float>> coordinates_;
  std::vector<float> ranges_;
  std::vector<bool> is_taken_;
  std::vector<bool> is_reported_;
  std::size_t first_open_ = 0;
  std::vector<std::size_t> order_;
  std::size_t in_order_ = 0;
  std::vector<Sample> speeds_;
  std::vector<Sample> log_costs_;
  std::vector<std::size_t> under_way_;
  std::size_t fitted_ = 0;
  std::size_t worked_ = 0;
  std::vector<Prospect> prospects_;
  std::minstd_rand generator_;
};

}  // namespace kernsmith::detail

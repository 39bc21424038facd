#include <algorithm>
#include <cmath>
#include <random>
#include <ranges>

#include "base/errors.hpp"
#include "solvers/scattering/fit/methods.hpp"

namespace kernsmith::scattering {
namespace {

constexpr double crossover = 0.9;
// How many trials are descended from at the end, and at each of the earlier looks.
constexpr std::size_t finalists = 3;

// A parameter's range as the interval from 0 to 1.
class Range {
 public:
  explicit Range(const Variables::Free& free) : low_(search_range(free).lower), high_(search_range(free).upper) {
    // Even in the logarithm over many decades, and where the range begins at 0, down to a tenth of the start.
    if (low_ >= 0 && high_ > 20 * low_) offset_ = low_ > 0 ? 0 : std::min(free.usual, high_) / 10;
  }

  double value(double part) const {
    const double warped = warp(low_) + part * (warp(high_) - warp(low_));
    return std::clamp(offset_ ? std::exp(warped) - *offset_ : warped, low_, high_);
  }
  double part(double value) const { return (warp(value) - warp(low_)) / (warp(high_) - warp(low_)); }

 private:
  double warp(double value) const { return offset_ ? std::log(value + *offset_) : value; }

  double low_, high_;
  std::optional<double> offset_;
};

class Population {
 public:
  Population(Problem& problem, const Point& start, std::size_t size, std::uint64_t seed)
      : problem_(problem),
        ranges_(problem.variables().free().begin(), problem.variables().free().end()),
        random_(seed) {
    // A Latin hypercube, and the start.
    std::vector<Point> places(size, Point(ranges_.size()));
    for (std::size_t k = 0; k < ranges_.size(); ++k) {
      for (std::size_t i = 0; i < size; ++i) {
        places[i][k] = (static_cast<double>(i) + uniform()) / static_cast<double>(size);
        std::swap(places[i][k], places[below(i + 1)][k]);
      }
      places[0][k] = ranges_[k].part(start[k]);
    }
    members_.resize(size, Member{{}, Trial{{}, {}, INFINITY}});
    compete(places);
  }

  // Each member meets a mix of itself and three others. No member leads, which keeps several basins alive.
  void breed() {
    std::vector<Point> places;
    for (const Member& parent : members_) {
      const std::size_t count = members_.size(), first = below(count), second = (first + 1 + below(count - 1)) % count;
      const Point &base = members_[below(count)].place, &from = members_[first].place, &to = members_[second].place;
      const double reach = 0.4 + 0.5 * uniform();
      Point& child = places.emplace_back(parent.place);
      for (std::size_t k = 0, sure = below(child.size()); k < child.size(); ++k) {
        if (k != sure && uniform() > crossover) continue;
        const double part = base[k] + reach * (to[k] - from[k]);
        child[k] = part < 0 ? uniform() * child[k] : part > 1 ? 1 - uniform() * (1 - child[k]) : part;
      }
    }
    compete(places);
  }

  double lowest() const { return std::ranges::min(members_ | std::views::transform(score)); }
  bool is_gathered() const {
    const double highest = std::ranges::max(members_ | std::views::transform(score));
    return std::isfinite(highest) && highest <= 1.01 * lowest();
  }
  const std::string& first_problem() const { return members_[0].trial.problem; }

  // The best members that are not near a better one.
  std::vector<Trial> leaders() const {
    std::vector<const Member*> order, chosen;
    for (const Member& member : members_) order.push_back(&member);
    std::ranges::stable_sort(order, {}, [](const Member* member) { return score(*member); });
    std::vector<Trial> trials;
    for (const Member* member : order) {
      const auto is_near = [&](const Member* other) {
        return std::ranges::equal(member->place, other->place,
                                  [](double a, double b) { return std::abs(a - b) < 0.1; });
      };
      if (chosen.size() == finalists || !std::isfinite(score(*member))) break;
      if (std::ranges::none_of(chosen, is_near)) trials.push_back(chosen.emplace_back(member)->trial);
    }
    return trials;
  }

 private:
  struct Member {
    Point place;
    Trial trial;
  };

  static double score(const Member& member) { return member.trial.chi_squared; }
  // From the engine's own bits, so that a seed means the same with every standard library.
  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  std::size_t below(std::size_t count) { return random_() % count; }

  void compete(const std::vector<Point>& places) {
    std::vector<Point> points = places;
    for (Point& point : points) {
      for (std::size_t k = 0; k < point.size(); ++k) point[k] = ranges_[k].value(point[k]);
    }
    std::vector<Trial> trials = problem_.evaluate(std::move(points));
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (trials[i].chi_squared <= score(members_[i])) members_[i] = {places[i], std::move(trials[i])};
    }
  }

  Problem& problem_;
  std::vector<Range> ranges_;
  std::mt19937_64 random_;
  std::vector<Member> members_;
};

}  // namespace

Bounds search_range(const Variables::Free& free) {
  const double reach = free.is_angle ? 180 : 10 * free.usual;
  const bool is_positive = free.bounds.lower >= 0 && free.start > 0;
  // A scale is often left at 1, where it is a volume fraction, or is in counts.
  const double ratio = free.is_linear ? 1e4 : 10;
  const Bounds open =
      is_positive ? Bounds{free.start / ratio, free.start * ratio} : Bounds{free.start - reach, free.start + reach};
  return {std::max(std::isfinite(free.given.lower) ? free.given.lower : open.lower, free.bounds.lower),
          std::min(std::isfinite(free.given.upper) ? free.given.upper : open.upper, free.bounds.upper)};
}

std::vector<Trial> evolve(Problem& problem, const Point& start, const FitOptions& options) {
  const int count = static_cast<int>(start.size());
  const int generations = options.max_generations.value_or(50 + 20 * count);
  Population population(problem, start, options.population ? *options.population : std::max(64, 12 * count),
                        options.seed);
  // The basin that the population ends in need not be the deepest, so the leaders of earlier generations count too.
  std::vector<Trial> trials;
  for (int generation = 1; generation <= generations && !population.is_gathered(); ++generation) {
    population.breed();
    if (!problem.report(true, generation, 0.9 * generation / generations, population.lowest())) break;
    if (generation == 4 || generation == 16 || generation == 40)
      std::ranges::move(population.leaders(), std::back_inserter(trials));
  }
  std::ranges::move(population.leaders(), std::back_inserter(trials));
  if (trials.empty())
    fail<ArgumentError>("the search found no values with a meaning; for example, {}", population.first_problem());
  std::ranges::stable_sort(trials, {}, &Trial::chi_squared);
  return trials;
}

}  // namespace kernsmith::scattering

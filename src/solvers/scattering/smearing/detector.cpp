// A pinhole in 2-D: the mean over a disc of three standard deviations around each pixel.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "solvers/scattering/legendre.hpp"
#include "solvers/scattering/smearing/smearing.hpp"

namespace kernsmith::scattering {
namespace {

constexpr double reach = 3;
constexpr std::size_t max_grid = 1 << 22;
constexpr int first_rings = 6, max_rings = 192;

// In standard deviations along and across q, with weights that add up to 1.
struct Pattern {
  void add_ring(double radius, double weight, int angles) {
    for (int i = 0; i < angles; ++i) {
      along.push_back(radius * std::cos(2 * std::numbers::pi * i / angles));
      across.push_back(radius * std::sin(2 * std::numbers::pi * i / angles));
      weights.push_back(weight / angles / -std::expm1(-reach * reach / 2));
    }
  }

  std::vector<double> along, across, weights;
};

Pattern even_rings(int rings, int angles) {
  Pattern pattern;
  const auto outside = [&](int ring) { return std::exp(-0.5 * std::pow(ring * reach / rings, 2)); };
  for (int k = 0; k < rings; ++k) pattern.add_ring((k + 0.5) * reach / rings, outside(k) - outside(k + 1), angles);
  return pattern;
}

// Gauss-Legendre in the square of the radius, in which a ring's mean is smooth.
Pattern gauss_rings(int rings) {
  Pattern pattern;
  for (const Node& node : half_legendre_rule(rings / 2)) {
    for (const double part : {(1 - node.cosine) / 2, (1 + node.cosine) / 2}) {
      const double half_square = part * reach * reach / 2;
      pattern.add_ring(reach * std::sqrt(part), node.weight * reach * reach / 4 * std::exp(-half_square), 3 * rings);
    }
  }
  return pattern;
}

// Some pixels, each with one pattern, in grids of a bounded size.
class Samples {
 public:
  Samples(const Points& points, std::span<const std::size_t> pixels, Pattern pattern) : pattern_(std::move(pattern)) {
    std::vector<double> qx, qy;
    for (const std::size_t i : pixels) {
      const double q = std::hypot(points.q[i], points.qy[i]);
      const double cosine = q > 0 ? points.q[i] / q : 1, sine = q > 0 ? points.qy[i] / q : 0;
      for (std::size_t k = 0; k < pattern_.weights.size(); ++k) {
        const double along = pattern_.along[k] * points.dq[i], across = pattern_.across[k] * points.dq_tangential[i];
        qx.push_back(points.q[i] + along * cosine - across * sine);
        qy.push_back(points.qy[i] + along * sine + across * cosine);
      }
    }
    grid_.emplace(std::move(qx), qy);
  }

  std::size_t grid_size() const { return grid_->size(); }

  /// A row of the pixels for each set.
  std::vector<double> means(const Curves& curves) const {
    const std::vector<double> values = curves.on(*grid_);
    const std::vector<double>& weights = pattern_.weights;
    std::vector<double> result(values.size() / weights.size());
    for (std::size_t i = 0; i < result.size(); ++i)
      result[i] = std::transform_reduce(weights.begin(), weights.end(), &values[i * weights.size()], 0.0);
    return result;
  }

 private:
  Pattern pattern_;
  std::optional<Grid> grid_;
};

std::vector<std::size_t> all_of(const Points& points) {
  std::vector<std::size_t> pixels(points.q.size());
  std::iota(pixels.begin(), pixels.end(), 0);
  return pixels;
}

class Rings final : public Smearing {
 public:
  Rings(const Points& points, Pattern pattern)
      : Smearing(points.q.size()), samples_(points, all_of(points), std::move(pattern)) {}

  std::size_t grid_size() const override { return samples_.grid_size(); }
  std::vector<double> apply(const Curves& curves) override { return samples_.means(curves); }

 private:
  Samples samples_;
};

// Doubles the rings and the angles of each pixel until its mean stays.
class ConvergedRings final : public Smearing {
 public:
  explicit ConvergedRings(Points points) : Smearing(points.q.size()), points_(std::move(points)) {}

  std::size_t grid_size() const override { return std::min(max_grid, size() * 48 * first_rings * first_rings); }

  std::vector<double> apply(const Curves& curves) override {
    std::vector<double> result(curves.problems.size() * size(), NAN);
    std::vector<std::size_t> open = all_of(points_);
    for (int rings = first_rings; !open.empty(); rings *= 2) {
      const Pattern pattern = gauss_rings(rings);
      const std::size_t step = std::max<std::size_t>(grid_size() / pattern.weights.size(), 1);
      std::vector<std::size_t> next;
      for (std::size_t first = 0; first < open.size(); first += step) {
        const auto some = std::span(open).subspan(first, std::min(step, open.size() - first));
        const std::vector<double> means = Samples(points_, some, pattern).means(curves);
        for (std::size_t i = 0; i < some.size(); ++i) {
          if (!update(result, some[i], &means[i], some.size(), curves, rings < max_rings)) next.push_back(some[i]);
        }
      }
      open = std::move(next);
    }
    return result;
  }

 private:
  // Stores a pixel's means, which are `stride` apart, and tells whether it is done with.
  bool update(std::vector<double>& result, std::size_t pixel, const double* means, std::size_t stride,
              const Curves& curves, bool can_double) const {
    bool is_done = true;
    for (std::size_t set = 0; set < curves.problems.size(); ++set) {
      const double mean = means[set * stride], before = std::exchange(result[set * size() + pixel], mean);
      // The error falls so fast that a change bounds it with much to spare.
      if (std::abs(mean - before) <= 10 * curves.tolerance * std::abs(mean) || !curves.problems[set].empty()) continue;
      is_done = !can_double;
      if (can_double) continue;
      curves.problems[set] = fmt::format(
          "the smearing does not converge at (qx, qy) = ({:g}, {:g}): the model has too "
          "many fringes there, or diverges at q = 0",
          points_.q[pixel], points_.qy[pixel]);
    }
    return is_done;
  }

  Points points_;
};

}  // namespace

std::unique_ptr<Smearing> detector_smearing(const Points& points, Accuracy accuracy) {
  if (accuracy == Accuracy::Converged) return std::make_unique<ConvergedRings>(points);
  constexpr std::pair<int, int> shapes[] = {{3, 4}, {5, 6}, {5, 12}, {10, 20}};
  const auto [rings, angles] = shapes[static_cast<int>(accuracy)];
  if (points.q.size() * rings * angles > 1 << 28)
    fail<ArgumentError>("smearing {} pixels takes over 2^28 points; take fewer, or a lower accuracy", points.q.size());
  return std::make_unique<Rings>(points, even_rings(rings, angles));
}

}  // namespace kernsmith::scattering

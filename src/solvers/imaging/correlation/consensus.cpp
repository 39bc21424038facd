#include "solvers/imaging/correlation/consensus.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kernsmith::imaging::detail {
namespace {

// Sets of points that can be joined. A negative entry is the size of the set that it stands for.
class Patches {
 public:
  explicit Patches(std::size_t count) : links_(count, -1) {}

  void join(std::int32_t a, std::int32_t b) {
    a = root(a), b = root(b);
    if (a == b) return;
    if (links_[a] > links_[b]) std::swap(a, b);
    links_[a] += std::exchange(links_[b], a);
  }

  std::int32_t size_around(std::int32_t point) const { return -links_[root(point)]; }

 private:
  std::int32_t root(std::int32_t point) const {
    while (links_[point] >= 0) point = links_[point];
    return point;
  }

  std::vector<std::int32_t> links_;
};

// The mean of two gradients carries one displacement to the other, exactly so in a quadratic field.
bool move_together(const ks_point& a, const ks_point& b, float dx, float dy) {
  float gap = 0, bend = 0;
  for (const int i : {0, 3}) {
    gap += std::abs(b.p[i] - a.p[i] - (a.p[i + 1] + b.p[i + 1]) / 2 * dx - (a.p[i + 2] + b.p[i + 2]) / 2 * dy);
    bend = std::max({bend, std::abs(b.p[i + 1] - a.p[i + 1]), std::abs(b.p[i + 2] - a.p[i + 2])});
  }
  const float distance = std::abs(dx) + std::abs(dy);
  return gap < 0.5F + 0.02F * distance && bend < std::min(0.05F + 0.01F * distance, 0.25F);
}

}  // namespace

std::vector<std::int32_t> isolated_on_grid(const std::vector<ks_point>& points, const std::vector<ks_anchor>& anchors,
                                           std::int64_t columns, int size, int step) {
  const auto count = static_cast<std::int32_t>(points.size()), width = static_cast<std::int32_t>(columns);
  const auto is_live = [&](std::int32_t i) {
    return anchors[i].status == ks_converged && points[i].status != ks_masked;
  };
  Patches islands(count), patches(count);
  const auto link = [&](std::int32_t i, std::int32_t j) {
    if (!is_live(i) || !is_live(j)) return;
    islands.join(i, j);
    const ks_anchor &a = anchors[i], &b = anchors[j];
    if (points[i].status == ks_converged && points[j].status == ks_converged &&
        move_together(points[i], points[j], b.x - a.x + b.p[0] - a.p[0], b.y - a.y + b.p[3] - a.p[3]))
      patches.join(i, j);
  };
  for (std::int32_t i = 0; i < count; ++i) {
    if (i % width > 0) link(i, i - 1);
    if (i >= width) link(i, i - width);
  }
  // Subsets that overlap share their luck.
  const double enough = std::max(std::pow(1.5 * size / step, 2), 6.0);
  std::vector<std::int32_t> isolated;
  for (std::int32_t i = 0; i < count; ++i) {
    if (points[i].status == ks_converged && patches.size_around(i) < std::min(enough, islands.size_around(i) / 2.0))
      isolated.push_back(i);
  }
  return isolated;
}

std::vector<std::int32_t> isolated_among_scattered(const std::vector<ks_point>& points,
                                                   const std::vector<ks_anchor>& anchors) {
  std::vector<std::int32_t> converged;
  std::size_t inside = 0;
  for (std::int32_t i = 0; i < std::ssize(points); ++i) {
    if (points[i].status == ks_converged) converged.push_back(i);
    if (anchors[i].status == ks_converged && points[i].status != ks_outside) ++inside;
  }
  if (5 * converged.size() >= inside) converged.clear();
  return converged;
}

}  // namespace kernsmith::imaging::detail

// The integrals that the binned rules stand for. The model becomes a polynomial on each of many panels, which are
// halved until its last coefficients no longer matter to any point, and each polynomial is integrated against each
// point's window.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "solvers/scattering/legendre.hpp"
#include "solvers/scattering/smearing/smearing.hpp"
#include "solvers/scattering/smearing/window.hpp"

namespace kernsmith::scattering {
namespace {

constexpr std::size_t order = 16, max_panels = 1 << 14, max_shares = 1 << 23;
constexpr double first_ratio = 1.2;
using Terms = std::array<double, order>;

Terms legendre_terms(double x) {
  Terms p{1, x};
  for (int k = 2; k < static_cast<int>(order); ++k)
    p[k] = ((2 * k - 1) * x * p[k - 1] - (k - 1) * p[k - 2]) * (1.0 / k);
  return p;
}

double dot(const Terms& a, const double* b) { return std::transform_reduce(a.begin(), a.end(), b, 0.0); }

// The nodes of a panel on [-1, 1], and what turns the values there into the coefficient of each Legendre polynomial.
struct Basis {
  Basis() {
    const std::vector<Node> rule = half_legendre_rule(order / 2);
    for (std::size_t j = 0; j < order; ++j) {
      const Node& node = rule[j / 2];
      nodes[j] = j % 2 == 0 ? node.cosine : -node.cosine;
      const Terms p = legendre_terms(nodes[j]);
      for (std::size_t k = 0; k < order; ++k)
        to_coefficient[k][j] = (static_cast<double>(k) + 0.5) * node.weight * p[k];
    }
  }

  Terms nodes{};
  std::array<Terms, order> to_coefficient{};
};

const Basis& basis() {
  static const Basis made;
  return made;
}

// What a panel adds to one point: the integrals of the point's window times each polynomial.
struct Share {
  std::size_t point;
  Terms moments;
};

struct Panel {
  double low, high;
  std::vector<Share> shares = {};
  std::vector<Panel> halves = {};  ///< Once they were needed.
};

class Converged final : public Smearing {
 public:
  explicit Converged(const Points& points) : Smearing(points.q.size()), norms_(size()) {
    double floor = INFINITY;
    for (const double q : points.q) floor = q > 0 ? std::min(floor, excluded_part * q) : floor;
    double low = INFINITY, high = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      const double length = points.slit_length[i], width = points.slit_width[i];
      const double own = std::isfinite(floor) ? floor : 1e-12;
      const Window& window = windows_.emplace_back(points.q[i], points.dq[i], length, width, own);
      low = std::min(low, window.low()), high = std::max(high, window.high());
    }
    while (low < high) {
      Panel panel{low, low * first_ratio};
      for (std::size_t i = 0; i < size(); ++i) add_share(panel, i);
      for (const Share& share : panel.shares) norms_[share.point] += share.moments[0];
      low = panel.high;
      if (!panel.shares.empty()) panels_.push_back(std::move(panel));
    }
  }

  std::size_t grid_size() const override { return 16 * order * panels_.size(); }

  // Each call starts from the first panels again, so that a result does not depend on earlier calls.
  std::vector<double> apply(const Curves& curves) override {
    const std::size_t sets = curves.problems.size();
    std::vector<double> settled(sets * size());
    std::vector<Panel*> open;
    open.reserve(panels_.size());
    for (Panel& panel : panels_) open.push_back(&panel);
    for (std::size_t level = 0; !open.empty(); ++level) {
      const std::vector<double> values = curves.on(grid_of(level, open));
      std::vector<Terms> terms(sets * open.size());
      for (std::size_t i = 0; i < terms.size(); ++i) {
        for (std::size_t k = 0; k < order; ++k) terms[i][k] = dot(basis().to_coefficient[k], &values[i * order]);
      }
      std::vector<double> estimate = settled;
      for (std::size_t p = 0; p < open.size(); ++p) add_panel(estimate, *open[p], &terms[p], open.size());
      std::vector<Panel*> next;
      for (std::size_t p = 0; p < open.size(); ++p) {
        const bool can_halve = next.size() < max_panels && shares_ < max_shares && level < 30;
        if (is_settled(*open[p], &terms[p], open.size(), estimate, curves, can_halve)) {
          add_panel(settled, *open[p], &terms[p], open.size());
        } else {
          for (Panel& half : halves_of(*open[p])) next.push_back(&half);
        }
      }
      open = std::move(next);
    }
    return settled;
  }

 private:
  void add_share(Panel& panel, std::size_t point) {
    const Window& window = windows_[point];
    if (window.high() <= panel.low || window.low() >= panel.high) return;
    Terms& moments = panel.shares.emplace_back(Share{point, {}}).moments;
    ++shares_;
    window.integrate(panel.low, panel.high, [&](double x, double weight) {
      const Terms p = legendre_terms((2 * x - panel.low - panel.high) / (panel.high - panel.low));
      for (std::size_t k = 0; k < order; ++k) moments[k] += weight * p[k];
    });
  }

  std::vector<Panel>& halves_of(Panel& panel) {
    if (!panel.halves.empty()) return panel.halves;
    const double middle = (panel.low + panel.high) / 2;
    panel.halves = {Panel{panel.low, middle}, Panel{middle, panel.high}};
    for (Panel& half : panel.halves) {
      for (const Share& share : panel.shares) add_share(half, share.point);
    }
    return panel.halves;
  }

  // The grid of a level stays on the device while the same panels are open there.
  const Grid& grid_of(std::size_t level, const std::vector<Panel*>& open) {
    if (level < levels_.size() && levels_[level].first == open) return levels_[level].second;
    std::vector<double> q;
    for (const Panel* panel : open) {
      for (const double node : basis().nodes) q.push_back(panel->low + (panel->high - panel->low) * (node + 1) / 2);
    }
    levels_.erase(levels_.begin() + static_cast<std::ptrdiff_t>(level), levels_.end());
    return levels_.emplace_back(open, Grid(std::move(q))).second;
  }

  // `terms` has the panel's coefficients for each set, `stride` apart.
  void add_panel(std::vector<double>& sums, const Panel& panel, const Terms* terms, std::size_t stride) const {
    for (std::size_t set = 0; set < sums.size() / size(); ++set) {
      for (const Share& share : panel.shares)
        sums[set * size() + share.point] += dot(share.moments, terms[set * stride].data()) / norms_[share.point];
    }
  }

  bool is_settled(const Panel& panel, const Terms* terms, std::size_t stride, const std::vector<double>& estimate,
                  const Curves& curves, bool can_halve) const {
    for (std::size_t set = 0; set < curves.problems.size(); ++set) {
      const Terms& own = terms[set * stride];
      const double error = std::abs(own[order - 1]) + std::abs(own[order - 2]);
      const auto matters = [&](const Share& share) {
        return error * share.moments[0] / norms_[share.point] >
               curves.tolerance * std::abs(estimate[set * size() + share.point]);
      };
      if (!curves.problems[set].empty() || std::ranges::none_of(panel.shares, matters)) continue;
      if (can_halve) return false;
      curves.problems[set] = fmt::format(
          "the smearing does not converge near q = {:g}: the model has too many "
          "fringes there, or too few digits",
          panel.low);
    }
    return true;
  }

  std::vector<Window> windows_;
  std::vector<double> norms_;
  std::vector<Panel> panels_;
  std::size_t shares_ = 0;
  std::vector<std::pair<std::vector<Panel*>, Grid>> levels_;
};

}  // namespace

std::unique_ptr<Smearing> converged_smearing(const Points& points) { return std::make_unique<Converged>(points); }

}  // namespace kernsmith::scattering

#include "solvers/scattering/smearing/window.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/scattering/legendre.hpp"
#include "solvers/scattering/smearing/smearing.hpp"

namespace kernsmith::scattering {

Window::Window(double q, double deviation, double length, double width, double floor)
    : q_(q), deviation_(deviation), length_(length), width_(width) {
  const bool is_slit = length > 0 || width > 0;
  // A window of no width would have no nodes.
  if (!is_slit) deviation_ = std::max(deviation, q > 0 ? 1e-9 * q : floor);
  const double below = q - (is_slit ? width : pinhole_below * deviation_);
  const double above = q + (is_slit ? width : pinhole_above * deviation_);
  breaks_ = {std::max(below, 0.0), std::abs(below), above, std::hypot(below, length), std::hypot(above, length)};
  if (below < 0) breaks_.push_back(length);
  for (double& each : breaks_) each = std::max(each, floor);
  std::ranges::sort(breaks_);
  breaks_.erase(std::unique(breaks_.begin(), breaks_.end()), breaks_.end());
  // A slit too short to change any digit of q.
  if (breaks_.size() == 1) *this = Window(q, 0, 0, 0, floor);
}

double Window::density(double start, double offset) const {
  const double x = start + offset;
  if (length_ == 0) {
    // What reaches below zero is mirrored.
    const double mirrored = -(q_ - (width_ > 0 ? width_ : pinhole_below * deviation_));
    const auto at = [&](double distance) {
      return width_ > 0 ? 1 : std::exp(-0.5 * std::pow(distance / deviation_, 2));
    };
    return at(start - q_ + offset) + (start < mirrored ? at(x + q_) : 0);
  }
  // The other side of a right triangle whose hypotenuse is x.
  const auto leg = [&](double side) {
    return start < std::abs(side) ? 0 : std::sqrt((start - std::abs(side) + offset) * (x + std::abs(side)));
  };
  if (width_ == 0) return x / leg(q_);
  // The length of the arc of radius x within the slit, by its angles from the axis along q.
  const double first = std::atan2(leg(q_ + width_), q_ + width_), last = std::atan2(leg(q_ - width_), q_ - width_);
  const double top = std::atan2(length_, leg(length_));
  const double before = std::min(last, top) - first, after = last - std::max(first, std::numbers::pi - top);
  return x * (std::max(before, 0.0) + std::max(after, 0.0));
}

void Window::integrate(double from, double to, const std::function<void(double, double)>& visit) const {
  static const std::vector<Node> rule = half_legendre_rule(16);
  for (std::size_t i = 0; i + 1 < breaks_.size(); ++i) {
    const double start = breaks_[i], low = std::max(from, start), high = std::min(to, breaks_[i + 1]);
    if (low >= high) continue;
    // In t = sqrt(x - start), a slit's density is smooth; but earlier breaks may lie close, so steps shrink there.
    const double least = std::sqrt(low - start), most = std::sqrt(high - start);
    for (double upper = most; upper > least;) {
      const bool shrinks = length_ > 0 && width_ > 0 && upper > most / 1000;
      const double lower = shrinks ? std::max(upper / 8, least) : least, half = (upper - lower) / 2;
      for (const Node& node : rule) {
        for (const double t : {lower + half * (1 - node.cosine), lower + half * (1 + node.cosine)})
          visit(start + t * t, node.weight * half * 2 * t * density(start, t * t));
      }
      upper = lower;
    }
  }
}

}  // namespace kernsmith::scattering

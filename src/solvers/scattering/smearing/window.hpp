#pragma once

#include <functional>

namespace kernsmith::scattering {

/// The weight that one point's resolution gives to each |q|, up to a factor.
class Window {
 public:
  /// With `deviation` for a pinhole, or else a slit. Nothing below `floor` counts.
  Window(double q, double deviation, double length, double width, double floor);

  double low() const { return breaks_.front(); }
  double high() const { return breaks_.back(); }

  /// Calls `visit(x, weight)` with the nodes of a rule for the integral of the weight times a polynomial, between
  /// `from` and `to`.
  void integrate(double from, double to, const std::function<void(double, double)>& visit) const;

 private:
  /// At `start + offset`, where `start` is a break. Apart, they keep the digits that a square root at a break needs.
  double density(double start, double offset) const;

  double q_, deviation_, length_, width_;
  std::vector<double> breaks_;  ///< Between these it is smooth.
};

}  // namespace kernsmith::scattering

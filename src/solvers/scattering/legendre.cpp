#include "solvers/scattering/legendre.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace kernsmith::scattering {
namespace {

using std::numbers::pi;

// P_n(cos angle), and its derivative by the angle.
struct Slope {
  double value;
  double derivative;
};

// In differences from 1, which keep their digits near the pole.
Slope by_recurrence(int n, double angle) {
  const double less = -2 * std::pow(std::sin(angle / 2), 2);
  double value = 1, change = 0;
  for (int k = 0; k < n; ++k) {
    change = (k * change + (2 * k + 1) * less * value) / (k + 1);
    value += change;
  }
  return {value, n * (change + less * value) / std::sin(angle)};
}

// Stieltjes' series, less its constant factor. It reaches rounding error where n sin(angle) is above 25.
Slope by_series(int n, double angle) {
  const double sine = std::sin(angle), cotangent = std::cos(angle) / sine;
  std::complex<double> term = std::polar(1 / std::sqrt(2 * sine), (n + 0.5) * angle - pi / 4);
  Slope sum{0, 0};
  for (int m = 0; m < 30 && std::norm(term) > 1e-36; ++m) {
    sum.value += term.real();
    sum.derivative -= (n + m + 0.5) * term.imag() + (m + 0.5) * cotangent * term.real();
    term *= std::complex(0.5, -0.5 * cotangent) * ((m + 0.5) * (m + 0.5) / ((m + 1) * (n + m + 1.5)));
  }
  return sum;
}

}  // namespace

std::vector<Node> half_legendre_rule(int count) {
  const int n = 2 * count;
  long double factor = 4 / std::numbers::pi_v<long double>;
  for (int k = 1; k <= n; ++k) factor *= k / (k + 0.5L);
  std::vector<Node> nodes;
  for (int i = 0; i < count; ++i) {
    double angle = pi * (i + 0.75) / (n + 0.5);
    angle += 1 / (8 * (n + 0.5) * (n + 0.5) * std::tan(angle));
    const bool is_inner = n * std::sin(angle) > 25;
    Slope at{};
    for (int step = 0; step < (is_inner ? 3 : 4); ++step) {
      at = is_inner ? by_series(n, angle) : by_recurrence(n, angle);
      angle -= at.value / at.derivative;
    }
    const double derivative = at.derivative * (is_inner ? static_cast<double>(factor) : 1);
    nodes.push_back({std::cos(angle), std::sin(angle), 2 / (derivative * derivative)});
  }
  return nodes;
}

}  // namespace kernsmith::scattering

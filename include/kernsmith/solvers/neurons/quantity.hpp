#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kernsmith::neurons {

/// The powers of metre, kilogram, second, ampere, kelvin, mole and candela.
using Dimension = std::array<double, 7>;

/// Such as "volt / second", or "1".
std::string describe(const Dimension& dimension);

/// A number in SI units.
struct Quantity {
  double value = 0;
  Dimension dimension = {};

  Quantity(double number = 0, const Dimension& powers = {}) : value(number), dimension(powers) {}
  Quantity(int number) : value(number) {}
  /// From a formula in numbers and units, such as "10*ms". Throws ArgumentError.
  Quantity(const std::string& formula);
  Quantity(const char* formula) : Quantity(std::string(formula)) {}
};

using Constants = std::map<std::string, Quantity>;

/// The names that formulas know as units, such as "mV" and "second".
const Constants& units();

/// Starts again the stream from which connections, initial values and the noise of new networks are drawn. A program
/// starts as with seed 0.
void seed(std::uint64_t value);

}  // namespace kernsmith::neurons

#include "solvers/neurons/language/units.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::neurons {
namespace {

struct Unit {
  std::string_view name;
  Dimension dimension;
  int power_of_ten = 0;
};

// The first of each dimension names it in messages.
constexpr Unit whole_units[] = {
    {"metre", {1}},
    {"kilogram", {0, 1}},
    {"second", {0, 0, 1}},
    {"amp", {0, 0, 0, 1}},
    {"kelvin", {0, 0, 0, 0, 1}},
    {"mole", {0, 0, 0, 0, 0, 1}},
    {"candle", {0, 0, 0, 0, 0, 0, 1}},
    {"volt", {2, 1, -3, -1}},
    {"siemens", {-2, -1, 3, 2}},
    {"farad", {-2, -1, 4, 2}},
    {"ohm", {2, 1, -3, -2}},
    {"hertz", {0, 0, -1}},
    {"coulomb", {0, 0, 1, 1}},
    {"joule", {2, 1, -2}},
    {"watt", {2, 1, -3}},
    {"newton", {1, 1, -2}},
    {"pascal", {-1, 1, -2}},
    {"meter", {1}},
    {"ampere", {0, 0, 0, 1}},
    {"mol", {0, 0, 0, 0, 0, 1}},
    {"radian", {}},
    {"gram", {0, 1}, -3},
    {"litre", {3}, -3},
    {"liter", {3}, -3},
    {"molar", {-3, 0, 0, 0, 0, 1}, 3},
};
constexpr std::size_t base_units = 7;

// Through text, so that it is the nearest double.
double power_of_ten(int exponent) { return std::stod(fmt::format("1e{}", exponent)); }

Constants all_units() {
  constexpr std::pair<std::string_view, int> prefixes[] = {{"f", -15}, {"p", -12}, {"n", -9}, {"u", -6},
                                                           {"m", -3},  {"c", -2},  {"", 0},   {"k", 3},
                                                           {"M", 6},   {"G", 9},   {"T", 12}};
  Constants all;
  for (const Unit& unit : whole_units) {
    for (const auto& [prefix, exponent] : prefixes) {
      for (int power = 1; power <= (unit.dimension == Dimension{1} ? 3 : 1); ++power) {
        all[fmt::format("{}{}{}", prefix, unit.name, power > 1 ? std::to_string(power) : "")] = {
            power_of_ten(power * (exponent + unit.power_of_ten)), combine({}, unit.dimension, power)};
      }
    }
  }
  constexpr std::array<std::string_view, 3> short_names[] = {
      {"V", "volt", "mu"},     {"A", "amp", "munp"},   {"F", "farad", "munp"}, {"S", "siemens", "munp"},
      {"s", "second", "mu"},   {"Hz", "hertz", "kM"},  {"M", "molar", "mun"},  {"m", "metre", "cmu"},
      {"m2", "metre2", "cmu"}, {"m3", "metre3", "cmu"}};
  for (const auto& [sign, name, letters] : short_names) {
    for (const char letter : letters) all[letter + std::string(sign)] = all.at(letter + std::string(name));
  }
  all["Hz"] = all.at("hertz");
  return all;
}

std::atomic<std::uint64_t> stream{0};

std::uint64_t scrambled(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace

Dimension combine(const Dimension& a, const Dimension& b, double power) {
  Dimension product;
  for (std::size_t i = 0; i < a.size(); ++i) product[i] = a[i] + b[i] * power;
  return product;
}

bool is_same(const Dimension& a, const Dimension& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-9; });
}

void require_dimension(const Dimension& found, const Dimension& wanted, std::string_view what) {
  if (!is_same(found, wanted))
    fail<ArgumentError>("{} has the unit {}, but needs {}", what, describe(found), describe(wanted));
}

std::string describe(const Dimension& dimension) {
  if (is_same(dimension, {})) return "1";
  constexpr Unit tails[] = {{"", {}}, {" / second", {0, 0, -1}}, {" / metre**2", {-2}}, {" * second", {0, 0, 1}}};
  for (const Unit& tail : tails) {
    for (const Unit& unit : whole_units) {
      if (unit.power_of_ten == 0 && is_same(combine(unit.dimension, tail.dimension), dimension))
        return fmt::format("{}{}", unit.name, tail.name);
    }
  }
  std::vector<std::string> factors;
  for (std::size_t i = 0; i < base_units; ++i) {
    if (dimension[i] != 0)
      factors.push_back(
          fmt::format("{}{}", whole_units[i].name, dimension[i] == 1 ? "" : fmt::format("**{:g}", dimension[i])));
  }
  return join(factors, " * ");
}

const Constants& units() {
  static const Constants all = all_units();
  return all;
}

void seed(std::uint64_t value) { stream = scrambled(value); }

std::uint64_t next_key() { return scrambled(stream += 0x9e3779b97f4a7c15); }

}  // namespace kernsmith::neurons

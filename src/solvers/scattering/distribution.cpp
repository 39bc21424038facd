#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/errors.hpp"
#include "solvers/scattering/slots.hpp"

namespace kernsmith::scattering {
namespace {

double log_weight(Spread type, double x, double center, double sigma) {
  const double offset = (x - center) / sigma, width = sigma / center;
  switch (type) {
    case Spread::Gaussian: return -0.5 * offset * offset;
    case Spread::Boltzmann: return -std::abs(offset);
    case Spread::Lognormal: return -0.5 * std::pow(std::log(x / center) / width, 2) - std::log(x / center);
    case Spread::Schulz: return (std::log(x / center) - (x - center) / center) / (width * width) - std::log(x / center);
    default: return 0;
  }
}

}  // namespace

Distribution distribution_of(const Slots& slots, const Set& set, std::size_t slot) {
  const ParameterInfo& parameter = slots[slot];
  const bool is_angle = parameter.role == ParameterInfo::Role::Angle;
  const double center = is_angle ? 0 : set[slot];
  const double sigma = set[slot + width_slot] * (is_angle ? 1 : std::abs(center));
  if (!is_spread(set, slot) || sigma == 0) return {{center}, {1}};

  const auto type = static_cast<Spread>(set[slot + type_slot]);
  const bool is_skewed = type == Spread::Lognormal || type == Spread::Schulz;
  if (is_skewed && center <= 0)
    fail<ArgumentError>("{}_pd_type cannot be lognormal or schulz: those are for positive sizes", parameter.name);
  const double lower = is_skewed ? std::max(parameter.lower, 1e-8) : parameter.lower;
  const double reach = type == Spread::Uniform ? sigma : set[slot + sigmas_slot] * sigma;
  const auto count = static_cast<int>(set[slot + count_slot]);

  Distribution result;
  result.points.reserve(count);
  result.weights.reserve(count);
  for (int i = 0; i < count; ++i) {
    const double x = center + (i + 1 == count ? reach : i * (2 * reach / (count - 1)) - reach);
    if (!(x >= lower && x <= parameter.upper && std::isfinite(x))) continue;
    if (type == Spread::Rectangle && std::abs(x - center) > std::numbers::sqrt3 * sigma) continue;
    result.points.push_back(x);
    result.weights.push_back(log_weight(type, x, center, sigma));
  }
  if (result.points.empty()) {
    fail<ArgumentError>(
        "no point of the distribution of {0} lies within its limits; change {0}_pd, {0}_pd_n or "
        "{0}_pd_nsigma",
        parameter.name);
  }
  const double highest = std::ranges::max(result.weights);
  double sum = 0;
  for (double& weight : result.weights) sum += weight = std::exp(weight - highest);
  // So narrow that its weights have no digits left, it is the one value.
  if (std::isnan(sum)) return {{center}, {1}};
  for (double& weight : result.weights) weight /= sum;
  return result;
}

}  // namespace kernsmith::scattering

#pragma once

#include <kernsmith/array.hpp>

/// Gaussian kernel density estimates of one variable. Link kernsmith::solvers.
namespace kernsmith::stats {

/// With weights, n is the square of their sum over the sum of their squares.
enum class BandwidthRule {
  Normal,     ///< 1.06 s n^(-1/5), with the population's deviation.
  Scott,      ///< scipy's: s n^(-1/5), with the sample's deviation.
  Silverman,  ///< scipy's: s (3n/4)^(-1/5), with the sample's deviation.
};

enum class KdeMethod {
  Exact,
  /// The samples are first shared between the nearest nodes of a grid with 64 to a bandwidth. If those would be more
  /// than the samples, or than 2^26, the sum is exact.
  Binned,
};

struct KdeOptions {
  /// The kernel's standard deviation, or a rule.
  std::variant<BandwidthRule, double> bandwidth = BandwidthRule::Normal;
  /// One for each sample, none negative. Only their ratios count.
  std::optional<Array> weights = {};
  KdeMethod method = KdeMethod::Exact;
  /// Of the arithmetic and the result: by default that of the samples, and float64 for integers. Differences are always
  /// taken in the wider type of samples and points.
  std::optional<DType> dtype = {};
};

/// The density of the 1-D `samples` at `points`, in their shape. It waits for the device, to check the numbers.
/// Throws ArgumentError for one that is not finite, and for a rule if all samples are equal.
Array kde(const Array& samples, const Array& points, const KdeOptions& options = {});

/// What `kde` would use.
double bandwidth(const Array& samples, BandwidthRule rule = BandwidthRule::Normal,
                 const std::optional<Array>& weights = {});

}  // namespace kernsmith::stats

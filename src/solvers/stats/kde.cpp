#include <cmath>
#include <kernsmith/kernsmith.hpp>
#include <kernsmith/solvers/stats.hpp>
#include <numbers>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/stats/gaussian_sum.hpp"

namespace kernsmith::stats {
namespace {

[[noreturn]] void refuse_number(const char* name, const Array& values, const Array& mask, const char* expected) {
  const auto [place, value] = solvers::first_marked(mask, values);
  fail<ArgumentError>("kde: {}{} is {:.7g}, counting from 0; expected {}", name, place, value, expected);
}

// Integers from 2^53 on, such as nanoseconds since 1970, are measured from one near them that float64 holds.
std::int64_t origin_of(const Array& samples) {
  if (samples.dtype() != DType::Int64 && samples.dtype() != DType::UInt64) return 0;
  const auto low = min(samples).item<double>(), high = max(samples).item<double>();
  return std::max(low, -high) > 0x1p52 && std::max(-low, high) < 0x1p63 ? static_cast<std::int64_t>(low) : 0;
}

Array measured_from(std::int64_t origin, const Array& values) {
  if (origin == 0) return solvers::as_reals(values, "kde");
  const Array wide = solvers::as_reals(values, "kde").astype(solvers::widest_real(values.device())) - double(origin);
  return is_integer(values.dtype())
             ? where(abs(wide) < 0x1p62, (values.astype(DType::Int64) - origin).astype(wide.dtype()), wide)
             : wide;
}

// Checked, with the greatest weight 1.
struct Samples {
  Array values;
  std::optional<Array> weights;
  double total;
  std::int64_t origin;
};

Samples take_samples(const Array& given, const std::optional<Array>& given_weights) {
  if (given.ndim() != 1 || given.size() == 0) {
    fail<ArgumentError>("kde: the samples have shape {}; expected one axis with at least one number",
                        format_shape(given.shape()));
  }
  const std::int64_t origin = origin_of(given);
  Samples samples{ascontiguousarray(measured_from(origin, given)), {}, double(given.size()), origin};
  if (!given_weights) return samples;
  if (given_weights->shape() != given.shape()) {
    fail<ArgumentError>("kde: the weights have shape {}, and the samples {}", format_shape(given_weights->shape()),
                        format_shape(given.shape()));
  }
  const Array weights = solvers::as_reals(*given_weights, "kde");
  const double most = max(weights).item<double>();
  if (!std::isfinite(most) || min(weights).item<double>() < 0)
    refuse_number("weights", weights, !isfinite(weights) || weights < 0, "finite numbers, none negative");
  if (most == 0) throw ArgumentError("kde: all weights are 0");
  samples.weights = (weights / most).evaluate();
  samples.total = sum(samples.weights->astype(solvers::widest_real(given.device()))).item<double>();
  return samples;
}

void check_finite(const char* name, const Array& values) {
  if (!all(isfinite(values)).item<bool>()) refuse_number(name, values, !isfinite(values), "finite numbers");
}

double apply_rule(const Samples& samples, BandwidthRule rule) {
  const DType wide = solvers::widest_real(samples.values.device());
  const auto average = [&](const Array& values) {
    return sum(samples.weights ? samples.weights->astype(wide) * values : values).item<double>() / samples.total;
  };
  // Measured from a sample that counts, equal ones have no deviation at all.
  const Array origin = samples.values[samples.weights ? argmax(*samples.weights).item<std::int64_t>() : 0];
  const auto offsets = [&] {
    const Array all = samples.values.astype(wide) - origin;
    return samples.weights ? where(*samples.weights > 0, all, 0) : all;
  };
  const double spread = max(abs(offsets())).item<double>();
  if (!std::isfinite(spread)) check_finite("samples", samples.values);
  const double deviation = spread * std::sqrt(average(square((offsets() - average(offsets())) / spread)));
  const double n = samples.weights ? samples.total / average(samples.weights->astype(wide)) : samples.total;
  if (!(deviation > 0) || n <= 1)
    throw ArgumentError("kde: the samples do not vary, so no rule has a bandwidth; give a number");
  if (rule == BandwidthRule::Normal) return 1.06 * deviation * std::pow(n, -0.2);
  return deviation * std::sqrt(n / (n - 1)) * std::pow(rule == BandwidthRule::Scott ? n : 0.75 * n, -0.2);
}

detail::Sources sorted(const Samples& samples) {
  if (!samples.weights) return {sort(samples.values), {}};
  const Array order = argsort(samples.values);
  return {take(samples.values, order, 0, IndexMode::Clip), take(*samples.weights, order, 0, IndexMode::Clip)};
}

// The nodes are measured from `low`, so that they stay apart far from zero.
Array binned_sum(const Samples& samples, const Array& points, double low, double step, std::int64_t cells, double width,
                 double factor, DType dtype) {
  const DType wide = solvers::widest_real(points.device());
  const auto place = [&] { return (samples.values.astype(wide) - low) / step; };
  const auto cell = [&] { return clip(floor(place()), 0, cells - 1); };
  const auto weight = [&] {
    return where(place() >= 0 && place() <= cells,
                 samples.weights ? Operand(samples.weights->astype(wide)) : Operand(1), 0)
        .astype(wide);
  };
  const Array whole = bincount(cell().astype(DType::Int32), weight(), cells + 1);
  const Array upper = bincount(cell().astype(DType::Int32), weight() * clip(place() - cell(), 0, 1), cells + 1);
  const detail::Sources nodes{arange(cells + 1, wide, points.device()) * step,
                              maximum(whole - upper + roll(upper, 1, 0), 0) / samples.total};
  return gaussian_sum(nodes, points.astype(wide) - low, false, width, factor * samples.total, dtype);
}

std::optional<Array> try_binned(const Samples& samples, const Array& points, double width, double factor, DType dtype) {
  if (!points.device().info().has_float64) return {};
  const double reach = detail::reach_of(dtype) * width, step = width / 64;
  const double low = std::max(min(samples.values).item<double>(), min(points).item<double>() - reach);
  const double high = std::min(max(samples.values).item<double>(), max(points).item<double>() + reach);
  const double cells = std::max(std::floor((high - low) / step), 0.0) + 2;
  if (cells > std::min(double(samples.values.size()), 0x1p26)) return {};
  return binned_sum(samples, points, low, step, static_cast<std::int64_t>(cells), width, factor, dtype);
}

}  // namespace

double bandwidth(const Array& samples, BandwidthRule rule, const std::optional<Array>& weights) {
  return apply_rule(take_samples(samples, weights), rule);
}

Array kde(const Array& given, const Array& given_points, const KdeOptions& options) {
  const Samples samples = take_samples(given, options.weights);
  const DType dtype = options.dtype.value_or(samples.values.dtype());
  if (dtype != DType::Float32 && dtype != DType::Float64)
    fail<ArgumentError>("kde: the type is {}; expected float32 or float64", name_of(dtype));
  solvers::check_precision(dtype, given.device());
  if (given_points.device() != given.device())
    fail<ArgumentError>("kde: the samples are on {}, and the points on {}", given.device().id(),
                        given_points.device().id());
  const auto* rule = std::get_if<BandwidthRule>(&options.bandwidth);
  const double width = rule != nullptr ? apply_rule(samples, *rule) : std::get<double>(options.bandwidth);
  if (const double most = dtype == DType::Float32 ? 1e36 : 1e300; !(width >= 1 / most && width <= most))
    fail<ArgumentError>("kde: the bandwidth is {:.7g}; in {} it may be {} to {}", width, name_of(dtype), 1 / most,
                        most);
  const Array points = measured_from(samples.origin, given_points).reshape({given_points.size()});
  const std::vector<bool> are = stack({all(isfinite(samples.values)), all(isfinite(points)),
                                       all(points.slice(0, 0, -1) <= points.slice(0, 1, {}))})
                                    .to_vector<bool>();
  if (!are[0]) check_finite("samples", samples.values);
  if (!are[1]) check_finite("points", given_points);
  if (points.size() == 0) return empty(given_points.shape(), dtype, given.device());
  const double factor = std::numbers::inv_sqrtpi / std::numbers::sqrt2 / width / samples.total;
  std::optional<Array> density;
  if (options.method == KdeMethod::Binned) density = try_binned(samples, points, width, factor, dtype);
  if (!density) density = gaussian_sum(sorted(samples), points, are[2], width, factor, dtype);
  return density->reshape(given_points.shape());
}

}  // namespace kernsmith::stats

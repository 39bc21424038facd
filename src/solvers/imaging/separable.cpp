#include "solvers/imaging/separable.hpp"

#include <cmath>
#include <numeric>

#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/imaging/kernels.hpp"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging::detail {
namespace {

std::int64_t radius_of(const Taps& taps) { return std::ssize(taps) - 1; }

std::int64_t period_of(std::int64_t count, Boundary mode) {
  return mode == Boundary::Wrap      ? count
         : mode == Boundary::Reflect ? 2 * count
                                     : std::max<std::int64_t>(2 * count - 2, 1);
}

std::int32_t folded_index(std::int64_t index, std::int64_t count, Boundary mode) {
  if (mode < Boundary::Nearest) {
    const std::int64_t period = period_of(count, mode);
    index = (index % period + period) % period;
    if (index >= count) index = period - index - int{mode == Boundary::Reflect};
  }
  const std::int64_t inside = std::clamp<std::int64_t>(index, 0, count - 1);
  return static_cast<std::int32_t>(inside == index || mode == Boundary::Nearest ? inside : -1);
}

std::vector<double> both_axes(const Separable& filter) {
  std::vector<double> weights = filter.down;
  weights.insert(weights.end(), filter.across.begin(), filter.across.end());
  return weights;
}

// What a tile of 256 elements gives up on each side.
std::int64_t halo_of(const Separable& filter, std::int64_t channels) {
  return divide_up(radius_of(filter.across) * channels, 4) * 4;
}

void filter_by_tiles(const Array& result, const Array& image, const Separable& filter, DType real) {
  const auto [height, width, channels] = extents_of(image);
  const std::int64_t rows = real == DType::Float64 ? 16 : 32, halo = halo_of(filter, channels);
  Macros macros(real);
  macros.reads(image.dtype()).writes(result.dtype()).number("KS_CHANNELS", channels).number("KS_ROWS", rows);
  macros.number("KS_RADIUS_Y", radius_of(filter.down)).number("KS_RADIUS_X", radius_of(filter.across));
  macros.number("KS_HALO", halo).number("KS_HAS_CONSTANT", int{filter.mode >= Boundary::Constant});
  const Kernel kernel = macros.kernel("filter_tiles", {"filter_tiles.cu"}, image.device());
  const Reals weights(both_axes(filter), real);
  const std::int64_t pitch = (width + 2 * filter.pad) * channels;
  in_bands(height + 2 * filter.pad, 200.0 * double(pitch), image.device(), [&](std::int64_t first, std::int64_t count) {
    kernel({.grid = {divide_up(pitch, 256 - 2 * halo), divide_up(count, rows)}, .block = 256}, result, image, height,
           width, filter.pad, filter.mode, filter.constant, weights.argument(), first);
  });
}

void filter_and_turn(const Array& result, const Array& image, const Taps& taps, const Separable& filter, DType real) {
  const auto [height, width, channels] = extents_of(image);
  const Device device = image.device();
  const std::int64_t radius = radius_of(taps), out_height = height + 2 * filter.pad, run = 16;
  std::vector<double> weights(taps.rbegin(), taps.rend());
  weights.insert(weights.end(), taps.begin() + 1, taps.end());
  std::vector<std::int32_t> rows(out_height + 2 * radius + 3 * run);
  for (std::int64_t i = 0; i < std::ssize(rows); ++i)
    rows[i] = folded_index(i - filter.pad - radius, height, filter.mode);
  const Array row_table = asarray(rows, device), weight_table = solvers::upload_reals(weights, real, device);
  Macros macros(real);
  macros.reads(image.dtype())
      .writes(result.dtype())
      .number("KS_RUN", run)
      .number("KS_HAS_CONSTANT", int{filter.mode >= Boundary::Constant});
  const Kernel kernel = macros.kernel("filter_columns", {"filter_columns.cu"}, device);
  const std::int64_t pitch = width * channels;
  in_bands(out_height, 4.0 * double(pitch) * double(radius + 8), device, [&](std::int64_t first, std::int64_t count) {
    kernel({.grid = {divide_up(pitch, 128), divide_up(count, run)}, .block = 128}, result, image, width, channels,
           out_height, row_table, weight_table, weights.size(), filter.constant, first);
  });
}

void filter_by_lines(const Array& result, const Array& image, const Separable& filter, DType real) {
  const auto [height, width, channels] = extents_of(image);
  const Device device = image.device();
  const std::int64_t down = radius_of(filter.down), across = radius_of(filter.across);
  const std::int64_t tasks =
      std::min<std::int64_t>(4 * std::int64_t{device.info().compute_units}, divide_up(height, 8));
  const Array lines = empty({tasks, width + 2 * (filter.pad + across), channels}, real, device);
  const Array weights = solvers::upload_reals(both_axes(filter), real, device);
  const Kernel kernel =
      Macros(real).reads(image.dtype()).writes(result.dtype()).kernel("filter_lines", {"filter_lines.cu"}, device);
  const double row_cost = double(width * channels) * double(down + across + 8);
  in_bands(height + 2 * filter.pad, row_cost, device, [&](std::int64_t first, std::int64_t count) {
    kernel({.grid = tasks, .block = 1}, result, image, lines, height, width, channels, filter.pad, filter.mode,
           filter.constant, weights, down, across, first, count);
  });
}

// The inverse of sampling a B-spline is a sum of two-sided geometric series, one for each pole.
Taps cut_prefilter(int order, std::int64_t radius) {
  const auto pole = [](double sum) { return (sum + std::sqrt(sum * sum - 4)) / 2; };
  const std::vector<double> poles =
      order == 3 ? std::vector{pole(-4)} : std::vector{pole(-13 + std::sqrt(105.0)), pole(-13 - std::sqrt(105.0))};
  Taps taps(radius + 1);
  for (std::size_t i = 0; i < poles.size(); ++i) {
    const double z = poles[i], size = (i == 0 ? 1 : -1) / (z - 1 / z);
    for (std::int64_t k = 0; k <= radius; ++k) taps[k] += size * std::pow(z, k);
  }
  const double total = 2 * std::accumulate(taps.rbegin(), taps.rend(), 0.0) - taps[0];
  for (double& tap : taps) tap /= total;
  return taps;
}

}  // namespace

void filter_into(const Array& result, const Array& image, const Separable& filter, DType real) {
  if (image.size() == 0) return;
  const auto [height, width, channels] = extents_of(image);
  if (!takes_gpu_form(image.device())) {
    filter_by_lines(result, image, filter, real);
  } else if (radius_of(filter.down) <= 48 && halo_of(filter, channels) <= 64) {
    filter_by_tiles(result, image, filter, real);
  } else {
    const Array turned = empty({width, height + 2 * filter.pad, channels}, real, image.device());
    filter_and_turn(turned, image, filter.down, filter, real);
    filter_and_turn(result, turned, filter.across, filter, real);
  }
}

void add_folded(Taps& taps, std::int64_t distance, double weight, std::int64_t count, Boundary mode) {
  std::int64_t place = std::min(distance, count);
  if (mode < Boundary::Nearest) {
    const std::int64_t period = period_of(count, mode);
    place = std::min(distance % period, period - distance % period);
  }
  if (place >= std::ssize(taps)) taps.resize(place + 1);
  taps[place] += place == 0 && distance > 0 ? 2 * weight : weight;
}

const Taps& spline_prefilter(int order, DType real) {
  static const auto& all =
      *new std::array{Taps{1}, cut_prefilter(3, 12), cut_prefilter(3, 28), cut_prefilter(5, 20), cut_prefilter(5, 44)};
  return all[order < 3 ? 0 : order - 2 + int{real == DType::Float64}];
}

}  // namespace kernsmith::imaging::detail

#include <algorithm>
#include <cmath>
#include <functional>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/shapes.hpp>
#include <kernsmith/sorting.hpp>

#include "array/cell.hpp"
#include "array/count.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith {
namespace {

constexpr std::int64_t most_bins = std::int64_t{1} << 40;

void check_numbers(const Array& x, std::int64_t minlength) {
  if (x.ndim() != 1 || detail::kind_of(x.dtype()) > 1)
    fail<ArgumentError>("bincount takes a 1-D array of integers, and got {} with shape {}", name_of(x.dtype()),
                        format_shape(x.shape()));
  if (minlength < 0 || minlength > most_bins)
    fail<ArgumentError>("bincount: minlength is {}; expected 0 to 2^40", minlength);
}

std::int64_t bins_needed(const Array& x, std::int64_t minlength) {
  if (x.size() == 0) return minlength;
  // As unsigned numbers, the negative ones are the greatest.
  const auto greatest = max(x.astype(DType::UInt64)).item<std::uint64_t>();
  if (greatest < most_bins) return std::max(minlength, static_cast<std::int64_t>(greatest) + 1);
  if (is_signed_integer(x.dtype()) && greatest > INT64_MAX)
    fail<ArgumentError>("bincount cannot count the negative number {}", static_cast<std::int64_t>(greatest));
  fail<ArgumentError>("bincount cannot make a bin for every number up to {}", greatest);
}

void check_real(const Array& x) {
  if (is_complex(x.dtype())) fail<ArgumentError>("histogram takes real numbers, not {}", name_of(x.dtype()));
}

Array count_between(const Array& bin, const Array& inside, std::int64_t bins) {
  return detail::count_bins(detail::node_of(where(inside, bin, -1)), bins, bin.device())[Slice{0, bins}];
}

double rounded(double value, DType type) {
  return type == DType::Float64   ? value
         : type == DType::Float32 ? static_cast<float>(value)
                                  : static_cast<float>(Half(value));
}

// NumPy's linspace, with every step rounded to `working`, and the result to `type`.
std::vector<double> equal_edges(double low, double high, std::int64_t bins, DType working, DType type) {
  const auto round = [&](double value) { return rounded(value, working); };
  const double step = round(round(high - low) / round(static_cast<double>(bins)));
  std::vector<double> edges(bins + 1, rounded(high, type));
  for (std::int64_t i = 0; i < bins; ++i) {
    const volatile double offset = round(round(static_cast<double>(i)) * step);
    edges[i] = rounded(round(offset + low), type);
  }
  if (std::adjacent_find(edges.begin(), edges.end(), std::not_fn(std::less())) != edges.end() ||
      !std::isfinite(edges.back() - edges[0])) {
    fail<ArgumentError>("histogram: {} cannot hold the edges of {} bins from {} to {}", name_of(type), bins, low, high);
  }
  return edges;
}

}  // namespace

Array searchsorted(const Array& sorted, const Array& values, bool right) {
  detail::check_same_device("searchsorted", sorted.device(), values.device());
  if (sorted.ndim() != 1)
    fail<ArgumentError>("searchsorted searches a 1-D array, not the shape {}", format_shape(sorted.shape()));
  DType type = result_type(sorted.dtype(), values.dtype());
  if (type == DType::Float16) type = DType::Float32;
  const Array table = sorted.dtype() == type ? ascontiguousarray(sorted) : sorted.astype(type);
  return detail::defer(
      detail::lookup(detail::Node::Search, right ? "count_up_to" : "count_before", table,
                     {detail::cast(detail::operand_of(values), type), detail::constant(table.size(), DType::Int64)}),
      values.device());
}

Array bincount(const Array& x, std::int64_t minlength) {
  check_numbers(x, minlength);
  // Most counts need few bins, and then the pass that counts also finds how many.
  const detail::NodePtr numbers = detail::node_of(x);
  if (const std::int64_t quick = detail::quick_bins(x.device()); minlength <= quick) {
    const Array counts = detail::count_bins(numbers, quick, x.device());
    const auto status = counts[Slice{quick}].to_vector<std::int64_t>();
    if (status[0] == 0) return counts[Slice{0, std::max(minlength, status[1])}];
  }
  const std::int64_t bins = bins_needed(x, minlength);
  return detail::count_bins(numbers, bins, x.device())[Slice{0, bins}];
}

Array bincount(const Array& x, const Array& weights, std::int64_t minlength) {
  check_numbers(x, minlength);
  detail::check_same_device("bincount", x.device(), weights.device());
  if (weights.shape() != x.shape())
    fail<ArgumentError>("bincount: the weights have the shape {}, and the numbers {}", format_shape(weights.shape()),
                        format_shape(x.shape()));
  detail::check_support(DType::Float64, x.device());
  Array sums = zeros({bins_needed(x, minlength)}, DType::Float64, x.device());
  add_at(sums, {x.astype(DType::Int64)}, weights);
  return sums;
}

Histogram histogram(const Array& x, std::int64_t bins, std::optional<std::pair<double, double>> range) {
  check_real(x);
  if (bins < 1 || bins > (1 << 30)) fail<ArgumentError>("histogram: got {} bins; expected 1 to 2^30", bins);
  const DType type = is_floating(x.dtype()) ? x.dtype() : DType::Float64;
  const DType working = range || x.size() == 0 ? DType::Float64 : type;
  auto [low, high] = range           ? *range
                     : x.size() == 0 ? std::pair(0.0, 1.0)
                                     : std::pair(min(x).item<double>(), max(x).item<double>());
  if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
    fail<ArgumentError>("histogram: the {} from {} to {}; give a finite range that does not fall",
                        range ? "range is" : "data run", low, high);
  }
  if (low == high) low = rounded(low - 0.5, working), high = rounded(high + 0.5, working);
  const std::vector<double> limits = equal_edges(low, high, bins, working, type);
  const DType wide = type == DType::Float16 ? DType::Float32 : type;
  const Array edges = wide == DType::Float64 ? asarray(limits, x.device())
                                             : asarray(std::vector<float>(limits.begin(), limits.end()), x.device());
  const Array value = x.astype(wide);
  const Array inside = value >= limits[0] && value <= limits.back();

  // Where the bins are much wider than the rounding, arithmetic is off by at most one, and the edges settle that.
  const double width = (limits.back() - limits[0]) / static_cast<double>(bins);
  const double rounding = type == DType::Float64 ? 0x1p-48 : type == DType::Float32 ? 0x1p-19 : 0x1p-6;
  const bool by_arithmetic = width > rounding * std::max(-low, high) && width > 1e-30 && high - low < 1e30;
  const auto edge = [&](const Array& index) {
    return detail::defer(detail::lookup(detail::Node::Gather, "", edges, {detail::node_of(index)}), x.device());
  };
  const Array nearest = rint(fmin(fmax((value - limits[0]) * (1 / width), 0), bins)).astype(DType::Int32);
  const Array bin =
      by_arithmetic ? nearest - (value < edge(minimum(nearest, bins))) : searchsorted(edges, value, true) - 1;
  return {count_between(minimum(bin, bins - 1), inside, bins), type == wide ? edges : edges.astype(type)};
}

Histogram histogram(const Array& x, const Array& edges) {
  check_real(x);
  check_real(edges);
  if (edges.ndim() != 1 || edges.size() < 2)
    fail<ArgumentError>("histogram needs at least two edges in a 1-D array, and got the shape {}",
                        format_shape(edges.shape()));
  if (!all(edges[Slice{0, -1}] <= edges[Slice{1}]).item<bool>())
    fail<ArgumentError>("histogram: the edges fall, or hold NaN");
  const std::int64_t bins = edges.size() - 1;
  return {count_between(minimum(searchsorted(edges, x, true), bins) - 1, x <= edges[-1], bins), edges};
}

}  // namespace kernsmith

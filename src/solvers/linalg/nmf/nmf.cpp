#include <cmath>
#include <kernsmith/kernsmith.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/linalg/nmf/iteration.hpp"

namespace kernsmith::linalg {
namespace {

using detail::Rule;

constexpr std::int64_t most_rank = 512, most_side = std::int64_t{1} << 30;

// Returns the largest magnitude.
double check_entries(const char* operation, const char* name, const Array& matrix, bool is_signed) {
  const double low = min(matrix).item<double>(), high = max(matrix).item<double>();
  if (std::isfinite(low) && std::isfinite(high) && (is_signed || low >= 0)) return std::max(high, -low);
  const auto [place, value] =
      solvers::first_marked(is_signed ? !isfinite(matrix) : !isfinite(matrix) || matrix < 0, matrix);
  fail<ArgumentError>("{}: {}{} is {:.7g}, counting from 0; expected {}", operation, name, place, value,
                      std::isfinite(value) ? "no negative entry" : "finite numbers");
}

void check_request(const char* operation, const Array& x, std::int64_t rank, const NmfOptions& options) {
  if (x.ndim() != 2 || x.size() == 0 || std::ranges::max(x.shape()) > most_side)
    fail<ArgumentError>("{}: X has shape {}; expected a matrix with sides of 1 to 2^30", operation,
                        format_shape(x.shape()));
  if (rank < 1 || rank > most_rank)
    fail<ArgumentError>("{}: the rank is {}; expected 1 to {}", operation, rank, most_rank);
  if (options.max_steps < 0)
    fail<ArgumentError>("{}: max_steps is {}; expected 0 or more", operation, options.max_steps);
  if (!(options.tolerance >= 0 && options.tolerance < 1e30))
    fail<ArgumentError>("{}: the tolerance is {}; expected 0 or more", operation, options.tolerance);
}

Array given_factor(const char* operation, const char* name, const Array& given, const Shape& shape, const Array& x,
                   bool is_signed) {
  if (given.shape() != shape)
    fail<ArgumentError>("{}: {} has shape {}; expected {}", operation, name, format_shape(given.shape()),
                        format_shape(shape));
  Array factor = solvers::as_reals(given, operation).astype(x.dtype()).copy(x.device());
  check_entries(operation, name, factor, is_signed);
  return factor;
}

// The power of two by which each factor is scaled, and X by its square, so that no product leaves the type's range.
double factor_scale(double peak, DType dtype) {
  const int exponent = peak > 0 ? std::ilogb(peak) : 0;
  return std::abs(exponent) <= (dtype == DType::Float32 ? 24 : 100) ? 1 : std::ldexp(1, -exponent / 2);
}

NmfResult factorize(const char* operation, const Array& given, std::int64_t rank, Rule rule,
                    const NmfOptions& options) {
  check_request(operation, given, rank, options);
  const bool is_semi = rule == Rule::MultiplySigned;
  if (options.w ? !options.h : options.h && !is_semi)
    fail<ArgumentError>("{}: only {} is given to start from; expected both W and H", operation, options.w ? "W" : "H");
  Array x = ascontiguousarray(solvers::as_reals(given, operation));
  const double scale = factor_scale(check_entries(operation, "X", x, is_semi), x.dtype());
  if (scale != 1) x = (x * scale * scale).copy();
  const double total = sum(square(x.astype(solvers::widest_real(x.device())))).item<double>();
  const std::int64_t n = x.shape()[0], m = x.shape()[1];
  // In a semi-NMF, H keeps its size and W takes the whole scale.
  const auto scaled_w = [&](const Array& w, double by) {
    return ascontiguousarray((is_semi ? w * by * by : w * by).transpose());
  };
  const auto scaled_h = [&](const Array& h, double by) { return is_semi ? h : (h * by).copy(); };
  const auto start = [&]() -> detail::FactorPair {
    if (!options.h && !is_semi) return detail::nonnegative_start(x, rank, std::sqrt(total / double(x.size())), options);
    return {options.w ? scaled_w(given_factor(operation, "W", *options.w, {n, rank}, x, is_semi), scale)
                      : zeros({rank, n}, x.dtype(), x.device()),
            options.h ? scaled_h(given_factor(operation, "H", *options.h, {rank, m}, x, false), scale)
                      : detail::semi_start(x, rank, options)};
  };
  NmfResult result = iterate(x, start(), rule, total, options);
  result.w = scaled_w(result.w, 1 / scale), result.h = scaled_h(result.h, 1 / scale);
  return result;
}

}  // namespace

NmfResult nmf(const Array& x, std::int64_t rank, const NmfOptions& options) {
  return factorize("nmf", x, rank, options.method == NmfMethod::Hals ? Rule::Hals : Rule::Multiply, options);
}

NmfResult semi_nmf(const Array& x, std::int64_t rank, const NmfOptions& options) {
  return factorize("semi_nmf", x, rank, Rule::MultiplySigned, options);
}

}  // namespace kernsmith::linalg

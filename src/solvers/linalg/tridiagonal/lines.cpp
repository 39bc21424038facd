#include <cfloat>
#include <cmath>

#include "base/errors.hpp"
#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/launches.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/linalg/tridiagonal/sweeper.hpp"

namespace kernsmith::linalg::detail {

Array upload_coefficients(const std::vector<double>& numbers, DType dtype, const Device& device) {
  const double most = dtype == DType::Float32 ? FLT_MAX : DBL_MAX;
  if (!std::ranges::all_of(numbers, [&](double each) { return std::abs(each) <= most; }))
    fail<ArgumentError>("Tridiagonal: the matrix's inverse is beyond the range of {}", name_of(dtype));
  return solvers::upload_reals(numbers, dtype, device);
}

Sweeper line_sweeper(const Factors& factors, DType dtype, const Device& device) {
  const bool is_periodic = !factors.correction.empty();
  std::vector<double> numbers;
  for (const auto* each : {&factors.scale, &factors.forward, &factors.backward, &factors.correction})
    numbers.insert(numbers.end(), each->begin(), each->end());
  const Array table = upload_coefficients(numbers, dtype, device);
  return [=, weight = factors.last_weight](const Array& from, const Array& to) {
    const std::int64_t outer = from.shape()[0], n = from.shape()[1], inner = from.shape()[2];
    const bool is_across = inner >= 8;
    const std::int64_t bundle = is_across ? 1024 / static_cast<std::int64_t>(size_of(dtype)) : 8;
    const Kernel kernel = solvers::KernelSource("linalg", dtype)
                              .number("KS_ACROSS", int{is_across})
                              .number("KS_BUNDLE", bundle)
                              .kernel("ks_sweep_lines", {"tridiagonal_lines.cu"}, device);
    const std::int64_t bundles = is_across ? outer * divide_up(inner, bundle) : divide_up(outer, bundle) * inner;
    solvers::in_runs(bundles, 10.0 * double(n * bundle), 256, device, [&](std::int64_t first, std::int64_t count) {
      kernel({.grid = count, .block = 1}, to, from, table, first, outer, n, inner, int{is_periodic}, weight);
    });
  };
}

}  // namespace kernsmith::linalg::detail

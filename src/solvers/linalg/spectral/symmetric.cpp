#include "solvers/linalg/spectral/symmetric.hpp"

#include <kernsmith/shapes.hpp>

#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/linalg/spectral/jacobi.hpp"

namespace kernsmith::linalg::detail {
namespace {

Diagonalization in_registers(const Array& stack, const JacobiOptions& options) {
  const Device device = stack.device();
  const DType dtype = stack.dtype();
  const std::int64_t count = stack.shape()[0], n = stack.shape()[1], pairs = divide_up(n, 2);
  const auto registers = static_cast<std::int64_t>(size_of(dtype)) / 4 * (8 * pairs + 32);
  solvers::KernelSource source("linalg", dtype);
  source.number("KS_IS_SVD", 0)
      .number("KS_ORDER", n)
      .number("KS_PAIRS", pairs)
      .number("KS_VECTORS", int{options.vectors});
  source.number("KS_BLOCKS", std::min<std::int64_t>(2048 / registers / 4 * 4, 20));
  const Array values = empty({count, n}, dtype, device), vectors = options.vectors ? empty_like(stack) : values;
  const Array converged = empty({count}, DType::Bool, device), peaks = empty({count}, dtype, device);
  const Array has_failure = zeros({1}, DType::Int32, device);
  source.kernel("ks_small_eigh", {"scaling.h", "jacobi_warp.cu"}, device)(
      {.grid = divide_up(count, 32 / pairs), .block = 32}, values, vectors, converged, has_failure, peaks,
      ascontiguousarray(stack), count, options.max_sweeps);
  return {values, options.vectors ? std::optional(vectors) : std::nullopt, converged, peaks,
          has_failure.item<int>() != 0};
}

}  // namespace

Diagonalization diagonalize(const Array& stack, const JacobiOptions& options) {
  // The same on every device, since rotations keep more digits of small eigenvalues.
  return stack.shape()[1] > 128 ? diagonalize_by_division(stack, options) : diagonalize_by_rotations(stack, options);
}

Diagonalization diagonalize_by_rotations(const Array& stack, const JacobiOptions& options) {
  const bool has_warps = takes_gpu_form(stack.device()) && stack.device().info().has_warps;
  if (has_warps && stack.shape()[1] <= (stack.dtype() == DType::Float32 ? 24 : 16)) return in_registers(stack, options);
  const Array peaks = peaks_of(stack, Problem::Symmetric);
  const Unpacking outcome = rotate(stack, peaks, true, Problem::Symmetric, options);
  return {outcome.values, options.vectors ? std::optional(outcome.vectors()) : std::nullopt, outcome.converged, peaks,
          outcome.has_failure};
}

}  // namespace kernsmith::linalg::detail

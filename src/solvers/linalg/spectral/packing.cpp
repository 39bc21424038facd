#include "solvers/linalg/spectral/packing.hpp"

#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/shapes.hpp>

#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"

namespace kernsmith::linalg::detail {
namespace {

Kernel packing_kernel(const char* name, Problem problem, const Array& like) {
  return solvers::KernelSource("linalg", like.dtype())
      .number("KS_IS_SVD", int{problem == Problem::Singular})
      .kernel(name, {"scaling.h", "pack.cu"}, like.device());
}

}  // namespace

Array peaks_of(const Array& stack, Problem problem) {
  if (problem == Problem::Singular) return max(abs(stack), {1, 2});
  const Array index = arange(stack.shape()[1], DType::Int32, stack.device());
  return max(where(expand_dims(index, 1) >= index, abs(stack), 0), {1, 2});
}

Array pack(const Array& stack, const Array& peaks, bool scales, Problem problem, const Packing& packing) {
  const std::int64_t count = stack.shape()[0], m = stack.shape()[1], n = stack.shape()[2];
  const bool is_transposed = !stack.view().is_contiguous() && swapaxes(stack, 1, 2).view().is_contiguous();
  const Array from = is_transposed ? swapaxes(stack, 1, 2) : ascontiguousarray(stack);
  Array work = empty({divide_up(count, packing.group), packing.rows, packing.pitch * packing.group}, stack.dtype(),
                     stack.device());
  packing_kernel("ks_pack", problem, work)({.threads = work.size()}, work, from, peaks, int{scales}, count, m, n, m * n,
                                           is_transposed ? 1 : n, is_transposed ? m : 1, packing.top, packing.rows,
                                           packing.pitch, packing.group);
  return work;
}

Unpacking::Unpacking(Array work, const Packing& packing, Problem problem, std::int64_t m, std::int64_t n,
                     const Array& peaks, const Array& last_sweeps, int sweeps)
    : values(empty({peaks.size(), n}, work.dtype(), work.device())),
      converged(empty({peaks.size()}, DType::Bool, work.device())),
      work_(std::move(work)),
      scaled_(empty_like(values)),
      order_(empty(values.shape(), DType::Int32, values.device())),
      packing_(packing),
      problem_(problem),
      m_(m),
      n_(n) {
  const Array marks = zeros({2}, DType::Int32, values.device());
  packing_kernel("ks_measure", problem, values)({.threads = values.size()}, scaled_, work_, m, n, packing.rows,
                                                packing.pitch, packing.group);
  packing_kernel("ks_sort_values", problem, values)({.threads = values.size()}, values, order_, converged, marks,
                                                    scaled_, peaks, last_sweeps, sweeps, n);
  const std::vector<int> found = marks.to_vector<int>();
  has_failure = found[0] != 0, has_null = found[1] != 0;
}

Array Unpacking::rows(std::int64_t top, std::int64_t count, bool divides) const {
  Array to = empty({converged.size(), count, n_}, values.dtype(), values.device());
  packing_kernel("ks_sorted_columns", problem_, to)({.threads = to.size()}, to, work_, order_, scaled_, int{divides},
                                                    count, n_, top, packing_.rows, packing_.pitch, packing_.group);
  return to;
}

}  // namespace kernsmith::linalg::detail

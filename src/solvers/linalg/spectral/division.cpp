#include <kernsmith/math.hpp>
#include <kernsmith/products.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/shapes.hpp>

#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/linalg/spectral/packing.hpp"
#include "solvers/linalg/spectral/reduction.hpp"
#include "solvers/linalg/spectral/symmetric.hpp"

namespace kernsmith::linalg::detail {
namespace {

constexpr std::int64_t largest_leaf = 16;

template <class... Arguments>
void run_merging(const char* name, std::int64_t threads, const Array& first, const Arguments&... more) {
  solvers::KernelSource("linalg", first.dtype())
      .number("KS_IS_SVD", 0)
      .kernel(name, {"scaling.h", "merges.cu"}, first.device())({.threads = threads}, first, more...);
}

// Joins the pieces in pairs. `values` has a row for each matrix, and is replaced. `vectors` has a matrix for each
// piece, or some of its rows with the first and the last; so has the result.
Array merge_pieces(const Array& values, const Array& vectors, const Array& beside, const Array& tops) {
  const std::int64_t merges = vectors.shape()[0] / 2, rows = vectors.shape()[1], size = 2 * vectors.shape()[2];
  const std::int64_t places = values.size();
  const auto reals = [&] { return empty_like(values); };
  const auto integers = [&](std::int64_t count) { return empty({count}, DType::Int32, values.device()); };
  const Array sorted = reals(), ends = reals(), poles = reals(), z = reals(), cosines = reals(), sines = reals();
  const Array origins = reals(), offsets = reals();
  const Array sources = integers(places), slots = integers(places), counts = integers(merges);
  const Array mixes = empty({2 * merges, size / 2, size}, values.dtype(), values.device());
  run_merging("ks_interleave", places, sorted, ends, sources, values, vectors, beside, size, rows);
  run_merging("ks_deflate", merges, poles, z, cosines, sines, slots, counts, sorted, ends, beside, tops, size,
              values.shape()[1]);
  run_merging("ks_roots", places, origins, offsets, poles, z, counts, size);
  run_merging("ks_fit_to_roots", places, z, poles, origins, offsets, counts, size);
  run_merging("ks_merged_vectors", places, values, mixes, poles, z, origins, offsets, cosines, sines, slots, sources,
              counts, size);
  return matmul(vectors, mixes).reshape({merges, 2 * rows, size});
}

}  // namespace

Diagonalization diagonalize_by_division(const Array& stack, const JacobiOptions& options) {
  const std::int64_t count = stack.shape()[0], n = stack.shape()[1];
  std::int64_t leaves = 1;
  while (leaves * largest_leaf < n) leaves *= 2;
  const std::int64_t leaf = divide_up(n, leaves), length = leaves * leaf;
  const Array peaks = peaks_of(stack, Problem::Symmetric);
  const Reduction reduction(stack, peaks, length);
  const Array tops = maximum(max(maximum(abs(reduction.diagonal), abs(reduction.beside)), 1), 1);
  const Array pieces = empty({count * leaves, leaf, leaf}, stack.dtype(), stack.device());
  run_merging("ks_leaves", pieces.size(), pieces, reduction.diagonal, reduction.beside, tops, n, length, leaf);
  const Diagonalization small = diagonalize_by_rotations(pieces, {.max_sweeps = options.max_sweeps});
  const Array converged = isfinite(peaks) && all(small.converged.reshape({count, leaves}), 1);
  // A leaf that failed has NaNs, which have no place in the order of a merge.
  const auto or_zeros = [&](const Array& part, const Shape& shape) {
    return small.has_failure ? where(small.converged.reshape(shape), part, 0).copy() : part;
  };
  const Array values = or_zeros(small.values, {-1, 1}).reshape({count, length});
  Array vectors = or_zeros(small.vectors.value(), {-1, 1, 1});
  while (vectors.shape()[0] > count) {
    if (!options.vectors) vectors = ascontiguousarray(vectors.slice(1, 0, {}, vectors.shape()[1] - 1));
    vectors = merge_pieces(values, vectors, reduction.beside, tops);
  }
  Diagonalization result{empty({count, n}, stack.dtype(), stack.device()), {}, converged, peaks, false};
  run_merging("ks_unscale", count * n, result.values, values, peaks, converged, n, length);
  if (options.vectors) {
    result.vectors = ascontiguousarray(vectors.slice(1, 0, n).slice(2, 0, n));
    reduction.multiply(*result.vectors);
  }
  result.has_failure = !all(converged).item<bool>();
  return result;
}

}  // namespace kernsmith::linalg::detail

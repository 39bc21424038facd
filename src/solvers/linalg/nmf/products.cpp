#include "solvers/linalg/nmf/products.hpp"

#include <kernsmith/products.hpp>
#include <kernsmith/reductions.hpp>

#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::linalg::detail {
namespace {

// With more components arithmetic is the limit, and the libraries' products are better.
bool is_skinny(const Array& factor) { return factor.shape()[0] <= 16 && takes_gpu_form(factor.device()); }

std::int64_t pack_length(const Array& x) { return 16 / static_cast<std::int64_t>(size_of(x.dtype())); }

// How many a multiprocessor has the registers for.
constexpr int blocks_going_down = 4;
int blocks_going_along(const Array& x) { return x.dtype() == DType::Float32 ? 3 : 2; }

Kernel skinny_kernel(const char* name, const Array& factor, bool is_aligned) {
  solvers::KernelSource source("linalg", factor.dtype());
  source.type("wide", solvers::widest_real(factor.device())).number("KS_ALIGNED", int{is_aligned});
  source.number("KS_RANK", divide_up(factor.shape()[0], 4) * 4);
  source.number("KS_DOWN_BLOCKS", blocks_going_down).number("KS_ALONG_BLOCKS", blocks_going_along(factor));
  return source.kernel(name, {"packs.h", "skinny.cu"}, factor.device());
}

// The sum over `depth` is split so that the blocks fill the device a whole number of times, and evenly.
Array split_product(const char* name, const Array& factor, const Array& x, std::int64_t length, std::int64_t band,
                    std::int64_t grain, std::int64_t resident) {
  const std::int64_t rank = factor.shape()[0], depth = factor.shape()[1], bands = divide_up(length, band);
  const std::int64_t slots = resident * x.device().info().compute_units;
  std::int64_t share = depth;
  double least = 1e300;
  for (std::int64_t splits = 1; splits <= std::min(slots, divide_up(depth, 64)); ++splits) {
    const std::int64_t each = divide_up(divide_up(depth, splits), grain) * grain;
    const auto cost = double(divide_up(bands * divide_up(depth, each), slots) * (each + 3 * rank));
    if (cost < least) least = cost, share = each;
  }
  const Array parts = empty({divide_up(depth, share), rank, length}, x.dtype(), x.device());
  const bool is_aligned = x.shape()[1] % pack_length(x) == 0 && x.view().is_aligned(16);
  skinny_kernel(name, factor, is_aligned)({.grid = {bands, parts.shape()[0]}, .block = 128}, parts, x, factor,
                                          x.shape()[0], x.shape()[1], rank, share);
  return parts.shape()[0] == 1 ? parts[0] : sum(parts, 0);
}

}  // namespace

Array times_x(const Array& w, const Array& x) {
  if (!is_skinny(w)) return matmul(w, x);
  return split_product("ks_times_x", w, x, x.shape()[1], 128 * pack_length(x), 8, blocks_going_down);
}

Array times_transpose(const Array& h, const Array& x) {
  if (!is_skinny(h)) return matmul(h, x.transpose());
  return split_product("ks_times_transpose", h, x, x.shape()[0], 64, 32 * pack_length(x), blocks_going_along(x));
}

Array gram_of(const Array& factor) {
  const DType wide = solvers::widest_real(factor.device());
  if (!is_skinny(factor)) {
    const Array widened = factor.dtype() == wide ? factor : factor.astype(wide);
    return matmul(widened, widened.transpose());
  }
  const std::int64_t rank = factor.shape()[0], length = factor.shape()[1];
  const Array parts = empty({std::min<std::int64_t>(divide_up(length, 128), 512), rank, rank}, wide, factor.device());
  skinny_kernel("ks_gram", factor, true)({.grid = parts.shape()[0], .block = 256}, parts, factor, length, rank);
  return sum(parts, 0);
}

}  // namespace kernsmith::linalg::detail

#include "solvers/linalg/spectral/householder.hpp"

#include <bit>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/shapes.hpp>

#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/launches.hpp"
#include "solvers/linalg/spectral/packing.hpp"

namespace kernsmith::linalg::detail {
namespace {

Kernel reflecting_kernel(const char* name, const Array& like) {
  return solvers::KernelSource("linalg", like.dtype())
      .number("KS_TEAM", solvers::team_size(like.device()))
      .number("KS_WIDTH", solvers::lane_count(like.dtype(), like.device()))
      .kernel(name, {"common/lanes.h", "common/team.h", "householder.cu"}, like.device());
}

std::int64_t threads_across(std::int64_t columns, const Device& device) {
  const auto wanted = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(columns)));
  return std::min<std::int64_t>(std::clamp<std::int64_t>(wanted, 4, 32), solvers::team_size(device));
}

Array pack_for_reflections(const Array& stack, const Array& peaks) {
  const std::int64_t m = stack.shape()[1], padding = solvers::lane_count(stack.dtype(), stack.device()) - 1;
  return pack(stack, peaks, true, Problem::Singular, {m, stack.shape()[2] + padding, m});
}

}  // namespace

Householder::Householder(const Array& stack, const Array& peaks, bool splits)
    : r_(pack_for_reflections(stack, peaks)), n_(stack.shape()[2]) {
  const Device device = stack.device();
  const Kernel factor = reflecting_kernel("ks_factor", stack);
  const std::int64_t count = r_.shape()[0], pitch = r_.shape()[2];
  const std::int64_t chunk_rows = std::max(4 * n_, std::min<std::int64_t>(1024, 4096 / n_));
  do {
    const std::int64_t m = r_.shape()[1], chunks = splits ? std::max<std::int64_t>(m / chunk_rows, 1) : 1;
    const Level& level = levels_.emplace_back(Level{r_, empty({count, chunks, 2 * n_}, r_.dtype(), device), chunks});
    r_ = zeros({count, chunks * n_, pitch}, r_.dtype(), device);
    const std::int64_t step_cost = 10 * (m / chunks) * n_;
    const std::int64_t steps = std::clamp<std::int64_t>(2'000'000'000 / step_cost, 1, n_);
    for (std::int64_t start = 0; start < n_; start += steps) {
      solvers::in_runs(count * chunks, double(steps * step_cost), 1, device,
                       [&](std::int64_t first, std::int64_t some) {
                         factor(solvers::teams(some, device), level.reflections, level.heads, r_, first, m, n_, pitch,
                                chunks, threads_across(n_, device), start, std::min(start + steps, n_));
                       });
    }
  } while (levels_.back().chunks > 1);
}

Array Householder::times(const Array& top) const {
  const Device device = top.device();
  const Kernel expand = reflecting_kernel("ks_expand", top);
  const std::int64_t count = r_.shape()[0], columns = top.shape()[2], across = threads_across(columns, device);
  const std::int64_t width = solvers::lane_count(top.dtype(), device), bands = divide_up(columns, across * width);
  const std::int64_t pitch = divide_up(columns, width) * width;
  Array from = ascontiguousarray(broadcast_to(top, {count, top.shape()[1], columns}));
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
    const std::int64_t m = level->reflections.shape()[1], chunks = level->chunks, rows = m / chunks;
    const Array to = empty({count, m, pitch}, top.dtype(), device);
    solvers::in_runs(count * chunks * bands, 10.0 * double(rows * n_ * across), device.info().compute_units, device,
                     [&](std::int64_t first, std::int64_t some) {
                       expand(solvers::teams(some, device), to, from, level->reflections, level->heads, first, m, n_,
                              r_.shape()[2], chunks, across, from.shape()[1] / chunks, columns, pitch, from.shape()[2]);
                     });
    from = to;
  }
  return ascontiguousarray(from.slice(2, 0, columns));
}

Array complete_basis(const Array& stack, std::int64_t columns) {
  const std::int64_t count = stack.shape()[0], n = stack.shape()[2];
  const Householder qr(stack, ones({count}, stack.dtype(), stack.device()), false);
  Array basis = qr.times(expand_dims(eye(columns, stack.dtype(), stack.device()), 0));
  // Q has the given columns up to their signs.
  const Array known = basis.slice(2, 0, n);
  known.assign(where(max(abs(stack), 1, true) > 0, stack, known));
  return basis;
}

Array orthonormal_basis(const Array& matrix) {
  const Array stack = expand_dims(matrix, 0);
  const Householder qr(stack, peaks_of(stack, Problem::Singular), true);
  return qr.times(expand_dims(eye(matrix.shape()[1], matrix.dtype(), matrix.device()), 0))[0];
}

}  // namespace kernsmith::linalg::detail

#include "solvers/linalg/spectral/reduction.hpp"

#include <kernsmith/math.hpp>
#include <kernsmith/plan.hpp>
#include <kernsmith/products.hpp>
#include <kernsmith/shapes.hpp>

#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/launches.hpp"
#include "solvers/linalg/spectral/packing.hpp"

namespace kernsmith::linalg::detail {
namespace {

enum class Stage { Whole, Choice, Update };

int row_alignment(const Array& like) {
  return takes_gpu_form(like.device()) ? 32 : solvers::lane_count(like.dtype(), like.device());
}

std::int64_t aligned_pitch(const Array& stack) {
  return divide_up(stack.shape()[2], row_alignment(stack)) * row_alignment(stack);
}

// How many reflections are applied as one product.
std::int64_t block_size(std::int64_t n) { return n > 2048 ? 128 : n > 256 ? 64 : 32; }

Kernel reducing_kernel(Stage stage, int team, const Array& like) {
  return solvers::KernelSource("linalg", like.dtype())
      .number("KS_IS_SVD", 0)
      .number("KS_STAGE", static_cast<int>(stage))
      .number("KS_TEAM", team)
      .number("KS_WIDTH", solvers::lane_count(like.dtype(), like.device()))
      .number("KS_ALIGNMENT", row_alignment(like))
      .kernel("ks_reduce", {"common/lanes.h", "common/team.h", "scaling.h", "reduction.cu"}, like.device());
}

}  // namespace

Reduction::Reduction(const Array& stack, const Array& peaks, std::int64_t length)
    : diagonal(zeros({peaks.size(), length}, stack.dtype(), stack.device())),
      beside(zeros_like(diagonal)),
      n_(stack.shape()[2]),
      block_(block_size(n_)),
      reflections_(zeros({peaks.size(), 1 + divide_up(n_, block_) * block_, aligned_pitch(stack)}, stack.dtype(),
                         stack.device())) {
  const Device device = stack.device();
  const std::int64_t count = peaks.size(), pitch = aligned_pitch(stack), units = device.info().compute_units;
  const Array work = pack(stack, peaks, true, Problem::Symmetric, {n_, pitch, n_});
  const Array p = zeros({count, pitch}, work.dtype(), device), w = zeros_like(p);
  const auto launch = [&](Stage stage, std::int64_t teams, int team, const auto&... more) {
    reducing_kernel(stage, team, work)({.grid = teams, .block = team}, work, reflections_, p, w, diagonal, beside, n_,
                                       pitch, reflections_.shape()[1], length, more...);
  };
  const bool is_gpu = takes_gpu_form(device);
  // A core keeps a matrix of its own in its cache, and waits for no other.
  if (!is_gpu && n_ <= (2 * count > units ? 1024 : 384)) {
    solvers::in_runs(count, 2.0 * double(n_ * n_ * n_), units, device,
                     [&](std::int64_t first, std::int64_t some) { launch(Stage::Whole, some, 1, first); });
    return;
  }
  const int choosers = !is_gpu ? 1 : n_ > 512 ? solvers::most_block_threads(device) : solvers::team_size(device);
  const int updaters = !is_gpu ? 1 : std::min(n_ > 2048 ? 256 : n_ > 512 ? 128 : 32, solvers::team_size(device));
  const std::int64_t parts = std::min(n_, divide_up(units * (is_gpu ? 2048 / updaters : 1), count));
  const Plan plan(device, {.name = "tridiagonal", .unroll = 32});
  plan.record([&] {
    launch(Stage::Choice, count, choosers, plan.counter());
    launch(Stage::Update, count * parts, updaters, plan.counter(), parts);
  });
  plan.run(n_);
}

void Reduction::multiply(const Array& stack) const {
  const std::int64_t blocks = divide_up(n_, block_);
  const Array rows = reflections_.slice(1, 1, {}).reshape({stack.shape()[0], blocks, block_, -1});
  const Array products = matmul(rows, swapaxes(rows, 2, 3)), factors = empty_like(products);
  solvers::KernelSource("linalg", stack.dtype())
      .kernel("ks_block_factors", {"reflection_blocks.cu"}, stack.device())({.threads = factors.size() / block_},
                                                                            factors, products, block_);
  const Array weighted = matmul(factors, rows);
  for (std::int64_t block = blocks - 1; block >= 0; --block) {
    const auto of_block = [&](const Array& all) {
      return squeeze(all.slice(1, block, block + 1), {1}).slice(2, block * block_, n_);
    };
    const Array lower = stack.slice(1, block * block_, n_);
    lower.assign(lower - matmul(swapaxes(of_block(rows), 1, 2), matmul(of_block(weighted), lower)));
  }
}

}  // namespace kernsmith::linalg::detail

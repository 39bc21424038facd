#include "solvers/linalg/spectral/jacobi.hpp"

#include <kernsmith/plan.hpp>
#include <kernsmith/reductions.hpp>

#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/launches.hpp"

namespace kernsmith::linalg::detail {
namespace {

// Of a matrix that one block or one thread takes whole.
constexpr std::int64_t most_pairs = 96;

struct Job {
  Problem problem;
  DType dtype;
  Device device;
  std::int64_t count, m, pairs, vector_rows;
  int sweeps;

  std::int64_t rows() const { return m + vector_rows; }
  /// The operations for one matrix, in ten sweeps.
  double cost() const { return 300.0 * double(pairs * pairs * rows()); }

  Kernel kernel(solvers::KernelSource source, const char* name, const char* file, int slots, int width) const {
    source.number("KS_IS_SVD", int{problem == Problem::Singular}).number("KS_SLOTS", slots).number("KS_WIDTH", width);
    return source.kernel(name, {"common/lanes.h", "scaling.h", "rotations.h", file}, device);
  }
};

struct Method {
  int group;
  std::int64_t pitch;
  std::function<void(const Array& work, const Array& last_sweeps)> run;
};

Method by_blocks(const Job& job) {
  const auto size = static_cast<std::int64_t>(size_of(job.dtype));
  const std::int64_t row = 2 * job.pairs * size, most_threads = solvers::most_block_threads(job.device);
  // Interleaved matrices never meet in a bank, and a multiprocessor should still hold several blocks.
  int slots = 128;
  while (slots > 1 && (slots * job.rows() * row > 36 << 10 || slots * job.pairs > 256)) slots /= 2;
  const std::int64_t bytes = slots * job.rows() * row;
  const std::int64_t threads = std::min<std::int64_t>(most_threads, bytes > 72 << 10   ? 1024
                                                                    : bytes > 36 << 10 ? 512
                                                                                       : 256);
  std::int64_t parts = std::clamp<std::int64_t>(threads / (slots * job.pairs), 1, job.pairs);
  parts = divide_up(job.pairs, divide_up(job.pairs, parts));
  const std::int64_t scratch = slots * row + (job.problem == Problem::Singular ? 3 * parts * slots * row / 2 : 0);
  const auto fits = [&](std::int64_t rows) {
    return slots * rows * row + scratch + 256 <= static_cast<std::int64_t>(job.device.info().max_shared);
  };
  const std::int64_t held = fits(job.rows()) ? job.rows() : fits(job.m) ? job.m : 0;
  solvers::KernelSource source("linalg", job.dtype);
  source.number("KS_PAIRS", job.pairs).number("KS_PARTS", parts).number("KS_HELD", held);
  source.number("KS_ROWS", job.m).number("KS_VECTOR_ROWS", job.vector_rows);
  const Kernel kernel = job.kernel(source, "ks_jacobi", "jacobi_block.cu", slots, 1);
  const auto shared = static_cast<std::size_t>(slots * held * row + scratch);
  return {slots, 2 * job.pairs, [=](const Array& work, const Array& last_sweeps) {
            solvers::in_runs(work.shape()[0], job.cost() * slots, job.device.info().compute_units, job.device,
                             [&](std::int64_t first, std::int64_t count) {
                               kernel({.grid = count, .block = slots * job.pairs * parts, .shared = shared}, work,
                                      last_sweeps, first, job.sweeps);
                             });
          }};
}

Method by_threads(const Job& job) {
  const int width = job.count > 2 || job.pairs <= 16 ? solvers::lane_count(job.dtype, job.device) : 1;
  const Kernel kernel = job.kernel(solvers::KernelSource("linalg", job.dtype).number("KS_MOST_PAIRS", most_pairs),
                                   "ks_jacobi", "jacobi_thread.cu", 1, width);
  // With an odd pitch, a column spreads over the sets of the cache.
  const std::int64_t pitch = 2 * job.pairs + 1;
  return {width, pitch, [=](const Array& work, const Array& last_sweeps) {
            solvers::in_runs(work.shape()[0], job.cost(), job.device.info().compute_units, job.device,
                             [&](std::int64_t first, std::int64_t count) {
                               kernel({.grid = count, .block = 1}, work, last_sweeps, first, job.sweeps, job.m,
                                      job.vector_rows, pitch, job.pairs);
                             });
          }};
}

void run_rounds(const Job& job, const Array& work, const Array& last_sweeps) {
  const std::int64_t all_pairs = job.count * job.pairs, pitch = 2 * job.pairs;
  const std::int64_t sharers = divide_up(job.m, takes_gpu_form(job.device) ? 4 : 16);
  const std::int64_t parts = std::min<std::int64_t>(sharers, 32);
  const Array turns = empty({2, all_pairs}, job.dtype, job.device);
  const Array products = empty({3, parts, all_pairs}, job.dtype, job.device);
  const Plan plan(job.device, {.name = "jacobi", .unroll = 16});
  const auto launch = [&](const char* name, std::int64_t threads, const auto&... more) {
    job.kernel({"linalg", job.dtype}, name, "jacobi_rounds.cu", 1, 1)(
        {.threads = threads}, work, turns, products, plan.counter(), job.m, job.vector_rows, pitch, job.pairs, more...);
  };
  plan.record([&] {
    launch("ks_round_products", all_pairs * parts, parts);
    launch("ks_round_choice", all_pairs, parts, last_sweeps);
    launch("ks_round_rotation", all_pairs * sharers, sharers);
  });
  for (int sweep = 1; sweep <= job.sweeps; ++sweep) {
    plan.run(pitch - 1);
    if (max(last_sweeps).item<double>() < sweep) break;
  }
}

Method choose_method(const Job& job) {
  if (job.pairs <= most_pairs) return takes_gpu_form(job.device) ? by_blocks(job) : by_threads(job);
  return {1, 2 * job.pairs, [=](const Array& work, const Array& last_sweeps) { run_rounds(job, work, last_sweeps); }};
}

}  // namespace

Unpacking rotate(const Array& stack, const Array& peaks, bool scales, Problem problem, const JacobiOptions& options) {
  const std::int64_t n = stack.shape()[2], pairs = divide_up(n, 2);
  // An odd order gets a column of zeros, which never rotates.
  const std::int64_t m = problem == Problem::Singular ? stack.shape()[1] : 2 * pairs;
  const Job job{problem, stack.dtype(), stack.device(),          peaks.size(),
                m,       pairs,         options.vectors ? n : 0, options.max_sweeps};
  const Method method = choose_method(job);
  const Packing packing{job.rows(), method.pitch, m, method.group};
  const Array work = pack(stack, peaks, scales, problem, packing);
  const Array last_sweeps = zeros({work.shape()[0] * method.group}, job.dtype, job.device);
  method.run(work, last_sweeps);
  return {work, packing, problem, m, n, peaks, last_sweeps, options.max_sweeps};
}

}  // namespace kernsmith::linalg::detail

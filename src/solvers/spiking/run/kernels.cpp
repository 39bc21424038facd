#include "solvers/spiking/run/kernels.hpp"

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::spiking {
namespace {

constexpr int team_threads = 32;
// A CPU's thread is worth waking for this much.
constexpr double bytes_for_a_block = 64 << 10;

int block_threads(const Target& target, const Device& device) {
  return !target.has_teams ? 1 : device.info().has_warps ? 4 * team_threads : team_threads;
}

std::vector<std::string> files_of(Kind kind) {
  switch (kind) {
    case Kind::Products: return {"products.cu"};
    case Kind::Ensembles: return {"random.h", "neurons.h", "ensembles.cu"};
    case Kind::Filters: return {"filters.cu"};
    case Kind::Learning: return {"learning.cu"};
    case Kind::Convolutions: return {"convolution.cu"};
    case Kind::Noise: return {"random.h", "noise.cu"};
    default: return {"sums.cu"};
  }
}

}  // namespace

Target target_of(const Device& device, DType dtype, bool optimizes) {
  solvers::check_precision(dtype, device);
  return {dtype, takes_gpu_form(device), device.info().has_float64, optimizes};
}

Kernel kernel_for(const Worker& worker, const Target& target, const Device& device) {
  std::vector<std::string> files = files_of(worker.kind);
  files.insert(files.begin(), {"base/philox.h", "common/random.h", "layout.h", "team.h"});
  files.emplace_back("entry.cu");
  return solvers::KernelSource("spiking", target.dtype)
      .type("wide", solvers::widest_real(device))
      .number("KS_VARIANT", worker.variant)
      .number("KS_TEAM", target.has_teams ? team_threads : 1)
      .number("KS_PIECE", target.piece())
      .number("KS_BLOCK", block_threads(target, device))
      .kernel("ks_spiking", files, device);
}

Geometry geometry_for(const Batch& batch, const Target& target, const Device& device) {
  const int threads = block_threads(target, device);
  std::int64_t blocks = std::clamp<std::int64_t>(
      std::llround((batch.work.bytes + batch.work.flops) / bytes_for_a_block), 1, std::clamp(batch.teams, 1, 4096));
  if (target.has_teams) {
    const std::int64_t teams = batch.teams + (batch.singles + team_threads - 1) / team_threads;
    blocks = (teams * team_threads + threads - 1) / threads;
  }
  return {.grid = blocks, .block = threads, .label = batch.label, .work = batch.work};
}

}  // namespace kernsmith::spiking

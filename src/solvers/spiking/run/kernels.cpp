#include "solvers/spiking/run/kernels.hpp"

#include "base/errors.hpp"
#include "solvers/common/programs.hpp"

namespace kernsmith::spiking {
namespace {

constexpr int team_threads = 32;
// A CPU's thread is worth waking for this much.
constexpr double bytes_for_a_block = 64 << 10;

int block_threads(const Target& target, const Device& device) {
  return !target.has_teams ? 1 : device.info().has_warps ? 4 * team_threads : team_threads;
}

std::vector<std::string_view> files_of(Kind kind) {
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

std::string source_of(const Worker& worker, const Target& target, const Device& device) {
  const bool is_double = target.dtype == DType::Float64;
  std::string source = fmt::format(
      "typedef {} real;\ntypedef {} wide;\n#define KS_DOUBLE {:d}\n#define KS_EPSILON {}\n#define KS_VARIANT {}\n"
      "#define KS_TEAM {}\n#define KS_PIECE {}\n#define KS_BLOCK {}\n#define KS_WARPS {:d}\n",
      is_double ? "double" : "float", target.has_double ? "double" : "float", is_double,
      is_double ? "0x1p-52" : "0x1p-23f", worker.variant, target.has_teams ? team_threads : 1, target.piece(),
      block_threads(target, device), device.info().has_warps);
  std::vector<std::string_view> files = files_of(worker.kind);
  files.insert(files.begin(), {"layout.h", "team.h"});
  files.emplace_back("entry.cu");
  source += solvers::source_files({"common/philox.h"});
  for (const std::string_view file : files) source += solvers::source_files({fmt::format("spiking/kernels/{}", file)});
  return source;
}

}  // namespace

Target target_of(const Device& device, DType dtype, bool optimizes) {
  solvers::check_precision(dtype, device);
  return {dtype, solvers::takes_gpu_form(device), device.info().has_double, optimizes};
}

Kernel kernel_for(const Worker& worker, const Target& target, const Device& device) {
  return solvers::kept_program(source_of(worker, target, device), "spiking").kernel("ks_spiking", device);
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

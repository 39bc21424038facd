#include "solvers/common/launches.hpp"

#include "base/kernel_forms.hpp"

namespace kernsmith::solvers {

int lane_count(DType real, const Device& device) {
  return takes_gpu_form(device) ? 1 : std::max(1, static_cast<int>(device.info().vector_bytes / size_of(real)));
}

int most_block_threads(const Device& device) {
  // OpenCL's drivers may hold a kernel to less than their device has.
  return static_cast<int>(std::min(device.info().max_block_threads, device.info().has_warps ? 1024U : 256U));
}

int team_size(const Device& device) { return takes_gpu_form(device) ? std::min(256, most_block_threads(device)) : 1; }

Geometry teams(std::int64_t count, const Device& device) { return {.grid = count, .block = team_size(device)}; }

}  // namespace kernsmith::solvers

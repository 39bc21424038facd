#include "backend/backend.hpp"
#include "backend/cpu/device.hpp"
#include "backend/cuda/device.hpp"
#include "backend/opencl/device.hpp"

namespace kernsmith::backend {

std::span<const Backend> backends() {
  static constexpr Backend all[] = {{"cuda", cuda::list, cuda::open, cuda::cross_compiler, false},
                                    {"opencl", opencl::list, opencl::open, nullptr, false},
                                    {"cpu", cpu::list, cpu::open, nullptr, true}};
  return all;
}

}  // namespace kernsmith::backend

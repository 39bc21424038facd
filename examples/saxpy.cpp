// From kernel text to a checked result, on the best device of this machine.
#include <cstdio>
#include <kernsmith/kernsmith.hpp>

namespace ks = kernsmith;

int main() {
  const ks::Program program(R"(
    __global__ void saxpy({{T}}* y, const {{T}}* x, {{T}} a, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] += a * x[i];
    })",
                            {.values = {{"T", "float"}}});
  const ks::Device device = ks::Device::best();
  const ks::Kernel saxpy = program.kernel("saxpy", device);

  const ks::Array x = ks::asarray(std::vector<float>{1, 2, 3}, device);
  const ks::Array y = ks::zeros_like(x);
  saxpy({.threads = x.size()}, y, x, 2.0F, x.size());
  for (const float value : y.to_vector<float>()) std::printf("%g\n", value);

  try {
    saxpy({.threads = x.size()}, y, ks::zeros({3}, ks::DType::Float64, device), 2.0F, x.size());
  } catch (const ks::ArgumentError& error) {
    std::printf("%s\n", error.what());
  }
}

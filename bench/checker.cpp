// What a checked launch costs, against the same launch unchecked.
#include <cmath>

#include "measure.hpp"

namespace bench {
namespace {

void compare_checked(const char* work, const char* name, const ks::Program& program, const ks::Geometry& geometry,
                     std::span<const ks::Argument> arguments, const ks::Array& result, const ks::Array& right) {
  ks::ProgramOptions options = program.options();
  options.check = true;
  std::vector<std::function<void()>> launches;
  for (const ks::Program& each : {program, program.with(options)}) {
    const ks::Kernel kernel = each.kernel(name, result.device());
    launches.emplace_back([=] { kernel.launch(geometry, arguments); });
  }
  const std::vector<double> times = medians(3, launches, [&] { result.assign(0); });
  require(ks::max(ks::abs(result - right)).item<float>() < 1e-3, name);
  report({work, 1e3 * times[1], "ms", "unchecked", 1e3 * times[0]});
}

}  // namespace

void checker(const ks::Device& device) {
  constexpr int count = 1 << 20;
  const ks::Array x = ks::asarray(random_floats(count, 1), device), y = ks::zeros_like(x);
  compare_checked("y = 2x, a million threads, checked", "twice",
                  ks::Program("__global__ void twice(float* y, const float* x) { int i = blockIdx.x * blockDim.x + "
                              "threadIdx.x; y[i] = 2 * x[i]; }"),
                  {.threads = count}, std::array<ks::Argument, 2>{y, x}, y, 2 * x);
  constexpr int n = 256;
  const ks::Array a = ks::asarray(random_floats(n * n, 2), device).reshape({n, n}), c = ks::zeros_like(a);
  compare_checked("A tiled 256² product, checked", "matmul",
                  ks::Program::from_file(KERNSMITH_EXAMPLES "/matmul.cu",
                                         {.values = {{"BX", 16}, {"BY", 16}, {"TX", 1}, {"TY", 1}, {"BK", 16}}}),
                  {.threads = {n, n}, .block = {16, 16}}, std::array<ks::Argument, 4>{c, a, a, n}, c, ks::matmul(a, a));
}

}  // namespace bench

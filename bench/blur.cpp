// examples/blur.cu, checked against a plain loop.
#include <cmath>
#include <numeric>

#include "measure.hpp"

namespace bench {
namespace {

// Filters along the rows, and transposes.
std::vector<double> filter_rows(const std::vector<double>& image, int width, int height, double sigma) {
  const int radius = static_cast<int>(std::lround(4 * sigma));
  std::vector<double> weights;
  for (int i = -radius; i <= radius; ++i) weights.push_back(std::exp(-0.5 * i * i / sigma / sigma));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> result(image.size());
  for (int i = 0; i < width * height; ++i) {
    for (int tap = -radius; tap <= radius; ++tap) {
      const int x = i % width + tap;
      const int mirrored = x < 0 ? -1 - x : x >= width ? 2 * width - 1 - x : x;
      result[i % width * height + i / width] += weights[tap + radius] / total * image[i / width * width + mirrored];
    }
  }
  return result;
}

}  // namespace

void blur(const ks::Device& device) {
  constexpr int width = 871;
  constexpr int height = 2050;
  const std::vector<float> pixels = random_floats(std::size_t{width} * height, 3);
  const std::vector<double> expected =
      filter_rows(filter_rows({pixels.begin(), pixels.end()}, width, height, 2), height, width, 2);
  const ks::Program program =
      ks::Program::from_file(KERNSMITH_EXAMPLES "/blur.cu", {.values = {{"T", "float"}, {"SIGMA", 2}, {"TILE", 16}}});
  const ks::Kernel kernel = program.kernel("blur", device);
  const ks::Array image = ks::asarray(pixels, device), out = ks::zeros_like(image);
  const int repeats = device.info().is_gpu ? 100 : 1;
  const double time = medians(7, {[&] {
                                for (int i = 0; i < repeats; ++i)
                                  kernel({.threads = {width, height}, .block = {16, 16}}, out, image, width, height);
                                device.synchronize();
                              }})[0];
  const std::vector<float> got = out.to_vector<float>();
  for (std::size_t i = 0; i < got.size(); ++i) require(std::fabs(got[i] - expected[i]) < 1e-6, "the blur");
  report({fmt::format("A tiled blur of {} x {}", width, height), 1e3 * time / repeats, "ms"});
}

}  // namespace bench

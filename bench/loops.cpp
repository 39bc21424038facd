#include "loops.hpp"

#include <cmath>

namespace bench::loops {

void saxpy(float* y, const float* x, const float* z, int width, int height) {
#pragma omp parallel for simd schedule(static)
  for (int i = 0; i < width * height; ++i) y[i] = 2 * x[i] + z[i];
}

void waves(float* y, const float* x, const float* z, int width, int height) {
#pragma omp parallel for simd schedule(static)
  for (int i = 0; i < width * height; ++i) y[i] = 2 * x[i] + std::exp(x[i]) * std::sin(z[i]);
}

void rational(float* y, const float* x, const float* z, int width, int height) {
#pragma omp parallel for simd schedule(static)
  for (int i = 0; i < width * height; ++i) {
    const float a = x[i], b = z[i];
    y[i] = a > b ? std::sqrt(a * a + b * b) : (1 + a * (2 + a * (3 + a))) / (2 + b * b);
  }
}

void laplace(float* y, const float* x, const float*, int width, int height) {
#pragma omp parallel for schedule(static)
  for (int row = 1; row < height - 1; ++row) {
#pragma omp simd
    for (int i = row * width + 1; i < (row + 1) * width - 1; ++i)
      y[i] = x[i - 1] + x[i + 1] + x[i - width] + x[i + width] - 4 * x[i];
  }
}

}  // namespace bench::loops

#pragma once

/// The baselines for kernels on `cpu`: loops with OpenMP threads, vectorized for this machine.
namespace bench::loops {

void saxpy(float* y, const float* x, const float* z, int width, int height);
void waves(float* y, const float* x, const float* z, int width, int height);
void rational(float* y, const float* x, const float* z, int width, int height);
void laplace(float* y, const float* x, const float* z, int width, int height);

}  // namespace bench::loops

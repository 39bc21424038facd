// The derivative of a spline is the difference of two splines of the order below.
__device__ __forceinline__ void slope_weights(real t, real* weights) {
  const real s = 1 - t;
#if KS_ORDER == 1
  const real lower[1] = {1};
#elif KS_ORDER == 3
  const real lower[3] = {s * s / 2, (real)1 / 2 + s * t, t * t / 2};
#else
  const real lower[5] = {s * s * s * s / 24, (11 + t * (-12 + t * (-6 + t * (12 - 4 * t)))) / 24,
                         (11 + s * t * (12 + 6 * s * t)) / 24, (11 + s * (-12 + s * (-6 + s * (12 - 4 * s)))) / 24,
                         t * t * t * t / 24};
#endif
#pragma unroll
  for (int j = 0; j <= KS_ORDER; ++j) weights[j] = (j > 0 ? lower[j - 1] : 0) - (j < KS_ORDER ? lower[j] : 0);
}

// Newton's method for e + d(x + e) = 0, in pixels. `fields` are the spline coefficients of dx and then of dy.
__global__ void invert(real* __restrict__ out, int* failures, const real* __restrict__ fields, real pixel_size,
                       int height, int width, real epsilon, int first_row) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const long long plane = (long long)height * width;
  real ex = 0, ey = 0, step_x = 0, step_y = 0, least = INFINITY;
  bool is_found = false;
  for (int round = 0; round < 60 && !is_found && fabs(ex) + fabs(ey) < (real)(1 << 29); ++round) {
    real down[KS_MOST_TAPS], across[KS_MOST_TAPS], down_slope[KS_MOST_TAPS], across_slope[KS_MOST_TAPS];
    ks_spline_weights(KS_ORDER, ey - floor(ey), down), slope_weights(ey - floor(ey), down_slope);
    ks_spline_weights(KS_ORDER, ex - floor(ex), across), slope_weights(ex - floor(ex), across_slope);
    const int top = y + (int)floor(ey) - KS_ORDER / 2, left = x + (int)floor(ex) - KS_ORDER / 2;
    real miss[2] = {ex, ey}, by_x[2] = {1, 0}, by_y[2] = {0, 1};
#pragma unroll
    for (int i = 0; i <= KS_ORDER; ++i) {
      const real* row = fields + (long long)ks_fold(top + i, height, KS_WRAP) * width;
      real sums[2] = {0, 0}, slopes[2] = {0, 0};
#pragma unroll
      for (int j = 0; j <= KS_ORDER; ++j) {
        const int column = ks_fold(left + j, width, KS_WRAP);
        for (int k = 0; k < 2; ++k)
          sums[k] += across[j] * row[k * plane + column], slopes[k] += across_slope[j] * row[k * plane + column];
      }
      const real weight = down[i] / pixel_size, slope = down_slope[i] / pixel_size;
      for (int k = 0; k < 2; ++k)
        miss[k] += weight * sums[k], by_x[k] += weight * slopes[k], by_y[k] += slope * sums[k];
    }
    const real size = fabs(miss[0]) + fabs(miss[1]), determinant = by_x[0] * by_y[1] - by_y[0] * by_x[1];
    const bool is_close = size <= 64 * epsilon * (1 + fabs(ex) + fabs(ey));
    if (is_close && !(determinant > 0)) break;
    if (size < least) {
      // Across a fold, Newton's step would lead away.
      const bool is_folded = !(determinant > 0);
      step_x = is_folded ? miss[0] : (by_y[1] * miss[0] - by_y[0] * miss[1]) / determinant;
      step_y = is_folded ? miss[1] : (by_x[0] * miss[1] - by_x[1] * miss[0]) / determinant;
      ex -= step_x, ey -= step_y, least = size;
    } else {
      step_x /= 2, step_y /= 2;
      ex += step_x, ey += step_y;
    }
    is_found = is_close;
  }
  if (!is_found) atomicAdd(failures, 1);
  out[(long long)y * width + x] = is_found ? ex * pixel_size : NAN;
  out[plane + (long long)y * width + x] = is_found ? ey * pixel_size : NAN;
}

// The next image of a pyramid: a low-pass filter of seven taps, and every second pixel. A thread makes four rows.
__global__ void halve(float* images, ks_level from, ks_level to, int first_row) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + 4 * (blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= to.width || y >= to.height) return;
  const float taps[7] = {1 / 96.0f, 8 / 96.0f, 23 / 96.0f, 32 / 96.0f, 23 / 96.0f, 8 / 96.0f, 1 / 96.0f};
  int columns[7];
#pragma unroll
  for (int j = 0; j < 7; ++j) columns[j] = min(max(2 * x + j - 3, 0), from.width - 1);
  float sums[4] = {0, 0, 0, 0};
#pragma unroll
  for (int i = 0; i < 13; ++i) {
    const float* row = images + (from.offset + min(max(2 * y + i - 3, 0), from.height - 1) * from.width);
    float value = 0;
#pragma unroll
    for (int j = 0; j < 7; ++j) value += taps[j] * row[columns[j]];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (i >= 2 * k && i < 2 * k + 7) sums[k] += taps[i - 2 * k] * value;
    }
  }
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    if (y + k < to.height) images[to.offset + (y + k) * to.width + x] = sums[k];
  }
}

// A spline's value and slope at a pixel, from the five coefficients around it.
typedef struct {
  float value[5], slope[5];
} Stencils;

// Makes the reference of a level: each pixel's value, its slopes along x and y, and its weight.
__global__ void pack(float4* __restrict__ reference, const float* __restrict__ images, const float* __restrict__ mask,
                     int has_mask, ks_level level, int is_coarse, Stencils stencils, int first_row) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= level.width || y >= level.height) return;
  float value = 0, along_x = 0, along_y = 0;
#pragma unroll
  for (int i = 0; i < 5; ++i) {
    const float* row = images + (level.offset + ks_fold(y + i - 2, level.height, KS_MIRROR) * level.width);
    float sum = 0, slope = 0;
#pragma unroll
    for (int j = 0; j < 5; ++j) {
      const float coefficient = row[ks_fold(x + j - 2, level.width, KS_MIRROR)];
      sum += stencils.value[j] * coefficient, slope += stencils.slope[j] * coefficient;
    }
    value += stencils.value[i] * sum, along_x += stencils.value[i] * slope, along_y += stencils.slope[i] * sum;
  }
  const int at = level.offset + y * level.width + x;
  float weight = has_mask ? mask[at] : 1;
  // A coarse pixel at the mask's edge is partly background.
  if (is_coarse) weight *= weight * weight * weight;
  reference[at] =
      isfinite(value + along_x + along_y) ? make_float4(value, along_x, along_y, weight) : make_float4(0, 0, 0, 0);
}

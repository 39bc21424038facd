// The smaller eigenvalue of the products of Sobel's slopes over 3 by 3 pixels; 0 within two pixels of the edge.
__global__ void strength(float* __restrict__ out, const float* __restrict__ image, int height, int width,
                         int first_row) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float xx = 0, xy = 0, yy = 0;
  if (x >= 2 && y >= 2 && x + 2 < width && y + 2 < height) {
#pragma unroll
    for (int k = 0; k < 9; ++k) {
      const float* at = image + ((y + k / 3 - 1) * width + x + k % 3 - 1);
      const float falling = at[width + 1] - at[-width - 1], rising = at[1 - width] - at[width - 1];
      const float along_x = falling + rising + 2 * (at[1] - at[-1]);
      const float along_y = falling - rising + 2 * (at[width] - at[-width]);
      xx += along_x * along_x, xy += along_x * along_y, yy += along_y * along_y;
    }
  }
  const float least = (xx + yy) / 2 - hypotf((xx - yy) / 2, xy);
  // Along a plain edge, the difference is only rounding.
  out[y * width + x] = least > 1e-5f * (xx + yy) && isfinite(least) ? least : 0;
}

// Keeps the strengths that no neighbor exceeds.
__global__ void peaks(float* __restrict__ out, const float* __restrict__ strengths, int height, int width,
                      int first_row) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const float own = strengths[y * width + x];
  bool is_peak = own > 0;
  for (int k = 0; k < 9 && is_peak; ++k) is_peak = strengths[(y + k / 3 - 1) * width + x + k % 3 - 1] <= own;
  out[y * width + x] = is_peak ? own : 0;
}

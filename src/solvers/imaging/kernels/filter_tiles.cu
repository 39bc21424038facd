// A separable filter with short, known radii, in one pass over memory. Each of 256 threads filters a column of KS_ROWS
// results in registers, and then the block filters the rows in shared memory. A row's channels stay interleaved.
#define KS_SPAN (256 - 2 * KS_HALO)

typedef struct {
  real down[KS_RADIUS_Y + 1];
  real across[KS_RADIUS_X + 1];
} Weights;

// Adds 32 of the rows that a column's results read. A loop over all of them would be too long for compilers to unroll.
__device__ __forceinline__ void add_rows(int first, real* sums, const pixel_t* __restrict__ column, int pitch,
                                         const int* rows, int pixel, real constant, const real* weights) {
#pragma unroll
  for (int k = 0; k < 32; ++k) {
    const int i = first + k;
    if (i >= KS_ROWS + 2 * KS_RADIUS_Y) continue;
    const int row = rows[i];
    const real value = KS_HAS_CONSTANT && (row | pixel) < 0 ? constant : (real)column[(long long)row * pitch];
#pragma unroll
    for (int j = 0; j < KS_ROWS; ++j) {
      const int distance = i > j + KS_RADIUS_Y ? i - j - KS_RADIUS_Y : j + KS_RADIUS_Y - i;
      if (distance <= KS_RADIUS_Y) sums[j] += weights[distance] * value;
    }
  }
}

__global__ void __launch_bounds__(256)
    filter_tiles(result_t* __restrict__ out, const pixel_t* __restrict__ in, int height, int width, int pad, int mode,
                 real constant, Weights weights, int first_row) {
  __shared__ real4 tile[KS_ROWS * 64];
  __shared__ int rows[KS_ROWS + 2 * KS_RADIUS_Y];
  const int t = threadIdx.x, top = first_row + blockIdx.y * KS_ROWS, left = blockIdx.x * KS_SPAN;
  if (t < KS_ROWS + 2 * KS_RADIUS_Y) rows[t] = ks_fold(top - pad - KS_RADIUS_Y + t, height, mode);
  // Shifted so that the division rounds down.
  const int element = left + t + KS_HALO * (KS_CHANNELS - 1);
  const int pixel = ks_fold(element / KS_CHANNELS - KS_HALO - pad, width, mode);
  const pixel_t* column = in + (max(pixel, 0) * KS_CHANNELS + element % KS_CHANNELS);
  const int pitch = width * KS_CHANNELS;
  __syncthreads();

  real sums[KS_ROWS];
#pragma unroll
  for (int j = 0; j < KS_ROWS; ++j) sums[j] = 0;
#define KS_ADD_ROWS(first) \
  if ((first) < KS_ROWS + 2 * KS_RADIUS_Y) add_rows(first, sums, column, pitch, rows, pixel, constant, weights.down)
  KS_ADD_ROWS(0);
  KS_ADD_ROWS(32);
  KS_ADD_ROWS(64);
  KS_ADD_ROWS(96);
#pragma unroll
  for (int j = 0; j < KS_ROWS; ++j) ((real*)tile)[j * 256 + t] = sums[j];
  __syncthreads();

  const int out_pitch = (width + 2 * pad) * KS_CHANNELS, place = left + 4 * (t % 64);
  const int row_count = 4 * (t % 64) < KS_SPAN && place < out_pitch ? min(KS_ROWS, height + 2 * pad - top) : 0;
  for (int row = t / 64; row < row_count; row += 4) {
    real results[4] = {0, 0, 0, 0};
#pragma unroll
    for (int i = 0; i <= KS_HALO / 2; ++i) {
      const real4 four = tile[row * 64 + t % 64 + i];
      const real values[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
      for (int pair = 0; pair < 16; ++pair) {
        const int apart = 4 * i + pair / 4 - KS_HALO - pair % 4, distance = apart < 0 ? -apart : apart;
        if (distance % KS_CHANNELS == 0 && distance <= KS_RADIUS_X * KS_CHANNELS)
          results[pair % 4] += weights.across[distance / KS_CHANNELS] * values[pair / 4];
      }
    }
    ks_store_four(out + ((long long)(top + row) * out_pitch + place), results, out_pitch - place, out_pitch % 4 == 0);
  }
}

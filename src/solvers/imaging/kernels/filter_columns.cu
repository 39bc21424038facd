// A filter of any length along the columns. It writes them as rows, so that a second run filters the other axis and
// turns the image back. A thread slides a window of registers down its column, for KS_RUN results.
// `rows` is ks_fold of each row that the filter reaches, and of 3 * KS_RUN more.
__device__ __forceinline__ void slide(real* window, const pixel_t* __restrict__ column, int pitch,
                                      const int* __restrict__ rows, real constant) {
#pragma unroll
  for (int j = 0; j < KS_RUN; ++j) {
    window[j] = window[KS_RUN + j];
    window[KS_RUN + j] = KS_HAS_CONSTANT && rows[j] < 0 ? constant : (real)column[(long long)rows[j] * pitch];
  }
}

// Short sums first, or the rounding of a long filter would add up.
__device__ __forceinline__ void add_taps(real* sums, const real* window, const real* __restrict__ weights, int count) {
  real parts[KS_RUN];
#pragma unroll
  for (int j = 0; j < KS_RUN; ++j) parts[j] = 0;
#pragma unroll
  for (int k = 0; k < KS_RUN; ++k) {
    if (k >= count) break;
#pragma unroll
    for (int j = 0; j < KS_RUN; ++j) parts[j] += weights[k] * window[j + k];
  }
#pragma unroll
  for (int j = 0; j < KS_RUN; ++j) sums[j] += parts[j];
}

__global__ void __launch_bounds__(128)
    filter_columns(result_t* __restrict__ out, const pixel_t* __restrict__ in, int width, int channels, int out_height,
                   const int* __restrict__ rows, const real* __restrict__ weights, int taps, real constant,
                   int first_row) {
  const int element = blockIdx.x * blockDim.x + threadIdx.x, top = first_row + KS_RUN * blockIdx.y;
  const int pitch = width * channels;
  if (element >= pitch) return;
  real window[2 * KS_RUN], sums[KS_RUN];
#pragma unroll
  for (int j = 0; j < KS_RUN; ++j) sums[j] = window[KS_RUN + j] = 0;
  slide(window, in + element, pitch, rows + top, constant);
  int first = 0;
  for (; first + KS_RUN < taps; first += KS_RUN) {
    slide(window, in + element, pitch, rows + top + first + KS_RUN, constant);
    add_taps(sums, window, weights + first, KS_RUN);
  }
  slide(window, in + element, pitch, rows + top + first + KS_RUN, constant);
  add_taps(sums, window, weights + first, taps - first);
  result_t* to = out + (((long long)(element / channels) * out_height + top) * channels + element % channels);
#pragma unroll
  for (int j = 0; j < KS_RUN; ++j) {
    if (top + j >= out_height) break;
    if (channels > 1) to[j * channels] = ks_result(sums[j]);
    if (channels == 1 && j % 4 == 0) ks_store_four(to + j, sums + j, out_height - top - j, out_height % 4 == 0);
  }
}

// A filter of any length along the columns. It writes them as rows, so that a second run filters the other axis and
// turns the image back. A thread slides a window of registers down its column, for eight results.
// `rows` is ks_fold of each row that the filter reaches, and of 16 more.
__global__ void filter_columns(result_t* __restrict__ out, const pixel_t* __restrict__ in, int width, int channels,
                               int out_height, const int* __restrict__ rows, const real* __restrict__ weights, int taps,
                               real constant, int first_row) {
  const int element = blockIdx.x * blockDim.x + threadIdx.x, top = first_row + 8 * blockIdx.y;
  const int pitch = width * channels;
  if (element >= pitch) return;
  real window[16], sums[8];
#pragma unroll
  for (int j = 0; j < 8; ++j) {
    const int row = rows[top + j];
    window[8 + j] = row < 0 ? constant : (real)in[(long long)row * pitch + element];
    sums[j] = 0;
  }
  for (int first = 0; first < taps; first += 8) {
    // Short sums first, or the rounding of a long filter would add up.
    real parts[8];
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      const int row = rows[top + first + 8 + j];
      window[j] = window[8 + j];
      window[8 + j] = row < 0 ? constant : (real)in[(long long)row * pitch + element];
      parts[j] = 0;
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      if (first + k >= taps) break;
      const real weight = weights[first + k];
#pragma unroll
      for (int j = 0; j < 8; ++j) parts[j] += weight * window[j + k];
    }
#pragma unroll
    for (int j = 0; j < 8; ++j) sums[j] += parts[j];
  }
  result_t* to = out + (((long long)(element / channels) * out_height + top) * channels + element % channels);
#pragma unroll
  for (int j = 0; j < 8; ++j) {
    if (top + j < out_height) to[j * channels] = ks_result(sums[j]);
  }
}

// A separable filter of any length for CPUs. A task takes a band of rows. It filters down into a line of its own,
// extends that, and filters along it. Runs of KS_RUN elements stay in vector registers through all taps.
#define KS_RUN (KS_DOUBLE ? 32 : 64)
// Taps are summed in groups, from the outermost, or the rounding of a long filter would add up.
#define KS_GROUP 64

__device__ __forceinline__ void filter_down(real* __restrict__ to, const pixel_t* __restrict__ in, int count, int row,
                                            int height, long long pitch, const real* __restrict__ weights, int radius,
                                            int mode, real constant) {
  for (int far = radius; far >= 0; far -= KS_GROUP) {
    real sums[KS_RUN];
    for (int j = 0; j < count; ++j) sums[j] = 0;
    for (int k = far; k > far - KS_GROUP && k >= 0; --k) {
      const int above = ks_fold(row - k, height, mode), below = ks_fold(row + k, height, mode);
      const pixel_t* first = in + max(above, 0) * pitch;
      const pixel_t* second = in + max(below, 0) * pitch;
      const real weight = k == 0 ? weights[0] / 2 : weights[k];
      if ((above | below) >= 0) {
        for (int j = 0; j < count; ++j) sums[j] += weight * (real)first[j], sums[j] += weight * (real)second[j];
      } else {
        const pixel_t* other = above >= 0 ? first : second;
        const bool has_other = above >= 0 || below >= 0;
        for (int j = 0; j < count; ++j) {
          const real value = (real)other[j];
          sums[j] += weight * constant + weight * (has_other ? value : constant);
        }
      }
    }
    for (int j = 0; j < count; ++j) to[j] = far == radius ? sums[j] : to[j] + sums[j];
  }
}

__device__ __forceinline__ void filter_along(result_t* __restrict__ to, const real* __restrict__ line, int count,
                                             int channels, const real* __restrict__ weights, int radius) {
  real totals[KS_RUN];
  for (int j = 0; j < count; ++j) totals[j] = 0;
  for (int far = radius; far > 0; far -= KS_GROUP) {
    real sums[KS_RUN];
    for (int j = 0; j < count; ++j) sums[j] = 0;
    for (int k = far; k > far - KS_GROUP && k > 0; --k) {
      const real* before = line - (long long)k * channels;
      const real* after = line + (long long)k * channels;
      for (int j = 0; j < count; ++j) sums[j] += weights[k] * before[j], sums[j] += weights[k] * after[j];
    }
    for (int j = 0; j < count; ++j) totals[j] += sums[j];
  }
  for (int j = 0; j < count; ++j) to[j] = ks_result(totals[j] + weights[0] * line[j]);
}

__global__ void filter_lines(result_t* out, const pixel_t* in, real* lines, int height, int width, int channels,
                             int pad, int mode, real constant, const real* weights, int radius_y, int radius_x,
                             int first_row, int row_count) {
  const int task = blockIdx.x, tasks = gridDim.x, margin = pad + radius_x;
  const int pitch = width * channels, out_pitch = (width + 2 * pad) * channels;
  real* line = lines + ((long long)task * (width + 2 * margin) + margin) * channels;
  const real* across = weights + radius_y + 1;
  const int end = first_row + (int)((long long)row_count * (task + 1) / tasks);
  for (int row = first_row + (int)((long long)row_count * task / tasks); row < end; ++row) {
    int x = 0;
    for (; x + KS_RUN <= pitch; x += KS_RUN)
      filter_down(line + x, in + x, KS_RUN, row - pad, height, pitch, weights, radius_y, mode, constant);
    filter_down(line + x, in + x, (pitch - x) % KS_RUN, row - pad, height, pitch, weights, radius_y, mode, constant);
    for (int i = 0; i < 2 * margin; ++i) {
      const long long pixel = i < margin ? i - margin : width + i - margin, source = ks_fold((int)pixel, width, mode);
      for (int c = 0; c < channels; ++c)
        line[pixel * channels + c] = source < 0 ? constant : line[source * channels + c];
    }
    result_t* to = out + (long long)row * out_pitch;
    const real* from = line - pad * channels;
    for (x = 0; x + KS_RUN <= out_pitch; x += KS_RUN)
      filter_along(to + x, from + x, KS_RUN, channels, across, radius_x);
    filter_along(to + x, from + x, (out_pitch - x) % KS_RUN, channels, across, radius_x);
  }
}

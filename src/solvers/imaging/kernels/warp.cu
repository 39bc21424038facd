// The pixel before `index + shift`, and how far beyond it that is. The whole and the fraction are parted before the
// index is added, or float32 would lose the fraction's last digits.
__device__ __forceinline__ int locate(int index, shift_t shift, int count, int mode, real* fraction) {
  shift_t whole = floor(shift);
  *fraction = (real)(shift - whole);
  if (!(fabs(whole) < (shift_t)(1 << 29))) {
    whole = mode < KS_NEAREST ? (shift_t)fmod((exact_t)whole, (exact_t)ks_period(count, mode))
            : whole < 0       ? -(1 << 29)
                              : 1 << 29;
    if (whole != whole) whole = 0;
  }
  return index + (int)whole;
}

// The nearer of two pixels. Where the image is mirrored, a tie still goes to the later of its own.
__device__ __forceinline__ int nearest(int before, real fraction, int count, int mode) {
  if (2 * fraction != 1) return before + (2 * fraction > 1);
  const bool is_mirrored = mode == KS_REFLECT || mode == KS_MIRROR;
  return is_mirrored && ks_fold(before, count, mode) > ks_fold(before + 1, count, mode) ? before : before + 1;
}

__device__ inline real sample_at_edge(const pixel_t* in, int height, int width, int channels, int top, int left,
                                      const real* down, const real* across, int mode, real constant) {
  int columns[KS_ORDER + 1];
#pragma unroll
  for (int j = 0; j <= KS_ORDER; ++j) columns[j] = ks_fold(left + j, width, mode);
  real value = 0;
#pragma unroll
  for (int i = 0; i <= KS_ORDER; ++i) {
    const long long row = ks_fold(top + i, height, mode);
    real sum = 0;
#pragma unroll
    for (int j = 0; j <= KS_ORDER; ++j)
      sum += across[j] * (row < 0 || columns[j] < 0 ? constant : (real)in[(row * width + columns[j]) * channels]);
    value += down[i] * sum;
  }
  return value;
}

// `in` has `pad` more pixels on each side than the result.
__global__ void warp(result_t* __restrict__ out, const pixel_t* __restrict__ in, const shift_t* __restrict__ dx,
                     const shift_t* __restrict__ dy, shift_t scale, int height, int width, int any_channels, int pad,
                     int mode, real constant, int first_row) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const long long at = (long long)y * width + x;
  const int channels = KS_IS_GRAY ? 1 : any_channels, in_height = height + 2 * pad, in_width = width + 2 * pad;
  real s, t, down[KS_MOST_TAPS], across[KS_MOST_TAPS];
  const int row = locate(y + pad, dy[at] * scale, in_height, mode, &s);
  const int column = locate(x + pad, dx[at] * scale, in_width, mode, &t);
  ks_spline_weights(KS_ORDER, s, down);
  ks_spline_weights(KS_ORDER, t, across);
  const int top = KS_ORDER == 0 ? nearest(row, s, in_height, mode) : row - KS_ORDER / 2;
  const int left = KS_ORDER == 0 ? nearest(column, t, in_width, mode) : column - KS_ORDER / 2;
  const bool is_inside = top >= 0 && left >= 0 && top + KS_ORDER < in_height && left + KS_ORDER < in_width;
  const bool is_beyond =
      mode == KS_CONSTANT && (row < 0 || column < 0 || row + (s > 0) >= height || column + (t > 0) >= width);
  for (int c = 0; c < channels; ++c) {
    real value;
    if (s != s || t != t) {
      value = s + t;
    } else if (is_beyond) {
      value = constant;
    } else if (is_inside) {
      const pixel_t* first = in + (((long long)top * in_width + left) * channels + c);
      value = ks_spline_value(KS_ORDER, first, in_width * channels, channels, down, across);
    } else {
      value = sample_at_edge(in + c, in_height, in_width, channels, top, left, down, across,
                             mode == KS_CONSTANT ? KS_MIRROR : mode, constant);
    }
    out[at * channels + c] = ks_result(value);
  }
}

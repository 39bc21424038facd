// B-splines of order 0, 1, 3 and 5. A point lies `t` beyond a pixel, from 0 to 1, and the order + 1 taps start
// order / 2 before that pixel. `order` is a constant wherever these are used, so the loops unroll.
#define KS_MOST_TAPS 6

__device__ __forceinline__ void ks_spline_weights(int order, real t, real* weights) {
  const real s = 1 - t, t2 = t * t, s2 = s * s;
  if (order == 0) {
    weights[0] = 1;
  } else if (order == 1) {
    weights[0] = s, weights[1] = t;
  } else if (order == 3) {
    const real sixth = (real)1 / 6;
    weights[0] = sixth * s2 * s, weights[1] = 4 * sixth + t2 * (t / 2 - 1);
    weights[2] = 4 * sixth + s2 * (s / 2 - 1), weights[3] = sixth * t2 * t;
  } else {
    const real part = (real)1 / 120;
    weights[0] = part * s2 * s2 * s, weights[5] = part * t2 * t2 * t;
    weights[1] = part * (26 + t * (-50 + t * (20 + t * (20 + t * (-20 + 5 * t)))));
    weights[4] = part * (26 + s * (-50 + s * (20 + s * (20 + s * (-20 + 5 * s)))));
    weights[2] = part * (66 + t2 * (-60 + t2 * (30 - 10 * t)));
    weights[3] = part * (66 + s2 * (-60 + s2 * (30 - 10 * s)));
  }
}

// The spline's value from the taps that start at `first`, all of which are in the image.
__device__ __forceinline__ real ks_spline_value(int order, const pixel_t* first, int pitch, int stride,
                                                const real* down, const real* across) {
  real value = 0;
#pragma unroll
  for (int i = 0; i <= order; ++i, first += pitch) {
    real row = across[0] * (real)first[0];
#pragma unroll
    for (int j = 1; j <= order; ++j) row += across[j] * (real)first[j * stride];
    value += down[i] * row;
  }
  return value;
}

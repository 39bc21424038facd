// The host names `pixel_t`, which is read, and `result_t`, which is written.

// In the order of Boundary.
enum { KS_WRAP, KS_REFLECT, KS_MIRROR, KS_NEAREST, KS_CONSTANT, KS_GRID_CONSTANT };

// After how many pixels the first three modes repeat.
__device__ inline int ks_period(int count, int mode) {
  return mode == KS_WRAP ? count : mode == KS_REFLECT ? 2 * count : max(2 * count - 2, 1);
}

// The pixel that stands at `index`, or -1 for the constant.
__device__ inline int ks_fold(int index, int count, int mode) {
  if ((unsigned)index < (unsigned)count) return index;
  if (mode == KS_NEAREST) return index < 0 ? 0 : count - 1;
  if (mode > KS_NEAREST) return -1;
  const int period = ks_period(count, mode);
  const int within = index % period + (index % period < 0 ? period : 0);
  return within < count ? within : period - within - (mode == KS_REFLECT);
}

#ifdef result_t
__device__ inline result_t ks_result(real value) {
#ifdef KS_HIGHEST
  const real whole = rint(value);
  if (whole >= (real)KS_HIGHEST) return KS_HIGHEST;
  return whole > (real)KS_LOWEST ? (result_t)whole : whole == whole ? KS_LOWEST : 0;
#else
  return (result_t)value;
#endif
}

// Or as many as there is `room` for.
__device__ inline void ks_store_four(result_t* to, const real* values, int room, bool is_aligned) {
#ifdef result4_t
  if (is_aligned) {
    result4_t four;
    four.x = ks_result(values[0]), four.y = ks_result(values[1]);
    four.z = ks_result(values[2]), four.w = ks_result(values[3]);
    *(result4_t*)to = four;
    return;
  }
#endif
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    if (j < room) to[j] = ks_result(values[j]);
  }
}
#endif

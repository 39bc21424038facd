// The weight of a sample at (x + u, y + v). It falls from 1 to 0 over the last pixel in which the spline has all its
// taps; a sudden edge would keep the iteration from settling.
__device__ __forceinline__ float ks_room(int order, int width, int height, int x, int y, float u, float v) {
  const int margin = order / 2;
  const float room = fminf(fminf((float)(x - margin) + u, (float)(width - 1 - margin - x) - u),
                           fminf((float)(y - margin) + v, (float)(height - 1 - margin - y) - v));
  return room > 0 && !isnan(u + v) ? fminf(room, 1) : 0;
}

// Samples a level of the frame there, and returns that weight, or 0 for a sample that is not finite.
__device__ __forceinline__ float ks_sample(int order, const float* __restrict__ frame, int width, int height, int x,
                                           int y, float u, float v, float* value) {
  const float room = ks_room(order, width, height, x, y, u, v), whole_u = floorf(u), whole_v = floorf(v);
  float down[KS_MOST_TAPS], across[KS_MOST_TAPS];
  ks_spline_weights(order, v - whole_v, down);
  ks_spline_weights(order, u - whole_u, across);
  // Without a branch, the loads of several samples are in flight together.
  const int first = room > 0 ? (y + (int)whole_v - order / 2) * width + x + (int)whole_u - order / 2 : 0;
  const float sample = ks_spline_value(order, frame + first, width, 1, down, across);
  const bool counts = room > 0 && isfinite(sample);
  *value = counts ? sample : 0;
  return counts ? room : 0;
}

// The sums of a match. r is the frame less its model, and f the reference less its mean. After these come the sums of
// r times each sensitivity, which is the reference's gradient along a field.
enum { KS_SUM_1, KS_SUM_F, KS_SUM_FF, KS_SUM_RR, KS_SUM_R, KS_SUM_RF, KS_FIRST_SENSITIVITY };

__device__ __forceinline__ void ks_add_levels(float* sums, float weight, float f, float r) {
  sums[KS_SUM_1] += weight, sums[KS_SUM_F] += weight * f, sums[KS_SUM_FF] += weight * f * f;
  sums[KS_SUM_RR] += weight * r * r, sums[KS_SUM_R] += weight * r, sums[KS_SUM_RF] += weight * r * f;
}

// The zero-normalized correlation of the reference with the frame, which is r + gain * f and a constant.
__device__ __forceinline__ float ks_correlation(const float* sums, float gain) {
  const float mean_f = sums[KS_SUM_F] / sums[KS_SUM_1], mean_r = sums[KS_SUM_R] / sums[KS_SUM_1];
  const float ff = sums[KS_SUM_FF] - mean_f * sums[KS_SUM_F], rf = sums[KS_SUM_RF] - mean_f * sums[KS_SUM_R];
  const float rr = sums[KS_SUM_RR] - mean_r * sums[KS_SUM_R], gg = rr + gain * (2 * rf + gain * ff);
  return gg > 0 && ff > 0 ? fminf(fmaxf((rf + gain * ff) / (sqrtf(ff) * sqrtf(gg)), -1), 1) : 0;
}

// In pixels of its level: the longest step, and the one that ends the iteration on a coarse level.
#define KS_LONGEST_STEP 1.5f
#define KS_COARSE_TOLERANCE 0.03f
#define KS_COARSE_STEPS 12

// Samples and points are sorted. A group of KS_GROUP points meets only the samples within `reach` of it, since the
// terms of all others are below the least normal number.
#define KS_GROUP 64

// How many samples lie below each group's window, and how many do not lie above it.
__global__ void ks_windows(long long* windows, const sample_t* samples, long long count, const place_t* points,
                           long long point_count, place_t reach) {
  const long long first = KS_THREAD_INDEX / 2 * KS_GROUP;
  const bool is_end = KS_THREAD_INDEX % 2 == 1;
  const place_t edge = points[is_end ? min(first + KS_GROUP, point_count) - 1 : first];
  long long low = 0, high = count;
  while (low < high) {
    const long long middle = low + (high - low) / 2;
    if (is_end ? samples[middle] - edge <= reach : edge - samples[middle] > reach) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  windows[KS_THREAD_INDEX] = low;
}

// 2 to the power of -t^2.
__device__ __forceinline__ real ks_bell(real t) {
#if defined(KS_ON_CUDA) && !KS_DOUBLE
  real power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(-t * t));
  return power;
#else
  // The vector math library leaves its fast path near underflow.
  const real most = KS_DOUBLE ? 1010 : 124, square = t * t;
  const real power = exp((real)-M_LN2 * (square < most ? square : most));
  return square < most ? power : 0;
#endif
}

// A window is split into `parts`. A thread has KS_POINTS of the group, and adds in short runs, so that little is lost.
#define KS_SHARERS (KS_GROUP / KS_POINTS)
#define KS_EACH_POINT _Pragma("unroll") for (int k = 0; k < KS_POINTS; ++k)

__global__ void ks_density(wide* sums, const sample_t* __restrict__ samples, const real* __restrict__ weights,
                           const place_t* points, long long point_count, const long long* windows,
                           long long first_group, int parts, place_t scale) {
  const long long task = KS_THREAD_INDEX / KS_SHARERS, group = first_group + task / parts;
  const long long first = group * KS_GROUP + KS_THREAD_INDEX % KS_SHARERS;
  const int part = (int)(task % parts);
  const long long width = windows[2 * group + 1] - windows[2 * group], share = (width + parts - 1) / parts;
  const long long begin = windows[2 * group] + part * share, end = min(begin + share, windows[2 * group + 1]);
  place_t at[KS_POINTS];
  wide totals[KS_POINTS];
  KS_EACH_POINT at[k] = points[min(first + k * KS_SHARERS, point_count - 1)], totals[k] = 0;
  for (long long done = begin; done < end; done += 128) {
    const int length = (int)min(end - done, 128LL);
    real run[KS_POINTS];
    KS_EACH_POINT run[k] = 0;
#if KS_GPU
#pragma unroll 8
#endif
    for (int i = 0; i < length; ++i) {
      const place_t sample = (samples + done)[i];
      const real weight = KS_WEIGHTED ? (weights + done)[i] : 1;
      KS_EACH_POINT run[k] += weight * ks_bell((real)((sample - at[k]) * scale));
    }
    KS_EACH_POINT totals[k] += run[k];
  }
  KS_EACH_POINT {
    if (first + k * KS_SHARERS < point_count) sums[part * point_count + first + k * KS_SHARERS] = totals[k];
  }
}

__global__ void ks_scatter(real* density, const wide* sums, const long long* order, wide factor) {
  density[order[KS_THREAD_INDEX]] = (real)(sums[KS_THREAD_INDEX] * factor);
}

// Reads KS_BANDS bands on the pan band's grid, by Keys' cubic convolution. What is missing is NaN. A thread keeps the
// four lines of the bands around its place, each already interpolated across.
__device__ __forceinline__ real ks_present(real value, real nodata) { return value == nodata ? NAN : value; }

typedef struct {
  // The pixel at or before the place, and how far beyond it that is.
  int whole;
  real fraction;
  bool is_covered;
} ks_place;

__device__ __forceinline__ ks_place ks_place_of(ks_scene_axis axis, int index) {
  const long long one = 1LL << ks_fraction_bits, at = axis.origin + index * axis.pace;
  const ks_place place = {(int)(at >> ks_fraction_bits), (real)(at & (one - 1)) / (real)one,
                          at > -one && at < axis.band_count * one};
  return place;
}

__device__ __forceinline__ long long ks_band_offset(ks_scene_axis axis, int index) {
  return min(max(index, 0), axis.band_count - 1) * axis.band_stride;
}

__device__ __forceinline__ void ks_keys_weights(real t, real* weights) {
  const real s = 1 - t;
  weights[0] = -t * s * s / 2, weights[1] = 1 + t * t * (3 * t - 5) / 2;
  weights[2] = 1 + s * s * (3 * s - 5) / 2, weights[3] = -s * t * t / 2;
}

// Beside missing pixels: linear among those of the nearest four that are there, if the nearest of all is.
__device__ inline real ks_beside_gap(const pixel_t* band, ks_scene scene, ks_place along, ks_place across,
                                     real nodata) {
  real sum = 0, total = 0;
  for (int k = 0; k < 4; ++k) {
    const long long at =
        ks_band_offset(scene.along, along.whole + k / 2) + ks_band_offset(scene.across, across.whole + k % 2);
    const real value = ks_present((real)band[at], nodata);
    const real weight = (k / 2 ? along.fraction : 1 - along.fraction) * (k % 2 ? across.fraction : 1 - across.fraction);
    if (isfinite(value)) {
      sum += weight * value, total += weight;
    } else if (k / 2 == (2 * along.fraction >= 1) && k % 2 == (2 * across.fraction >= 1)) {
      return NAN;
    }
  }
  return sum / total;
}

typedef struct {
  ks_place across;
  long long offsets[4];
  real weights[4], lines[KS_BANDS][4];
  int last_line;
} ks_walker;

__device__ __forceinline__ void ks_start_walk(ks_walker* walker, ks_scene scene, int position) {
  walker->across = ks_place_of(scene.across, position);
  ks_keys_weights(walker->across.fraction, walker->weights);
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    walker->offsets[j] = ks_band_offset(scene.across, walker->across.whole + j - 1);
#pragma unroll
    for (int b = 0; b < KS_BANDS; ++b) walker->lines[b][j] = 0;
  }
  walker->last_line = INT_MIN;
}

// `index` must not fall from one call to the next.
__device__ __forceinline__ void ks_read_bands(real* values, ks_walker* walker, const pixel_t* __restrict__ bands,
                                              ks_scene scene, int index, real nodata) {
#if KS_SAME_GRID
#pragma unroll
  for (int b = 0; b < KS_BANDS; ++b) {
    const long long at = b * scene.between_bands + index * scene.along.band_stride + walker->offsets[1];
    values[b] = ks_present((real)bands[at], nodata);
  }
#else
  const ks_place along = ks_place_of(scene.along, index);
  for (int line = max(walker->last_line + 1, along.whole - 1); line <= along.whole + 2; ++line) {
#pragma unroll
    for (int b = 0; b < KS_BANDS; ++b) {
      const pixel_t* from = bands + (b * scene.between_bands + ks_band_offset(scene.along, line));
      real sum = 0;
#pragma unroll
      for (int j = 0; j < 4; ++j) sum += walker->weights[j] * ks_present((real)from[walker->offsets[j]], nodata);
#pragma unroll
      for (int j = 0; j < 4; ++j) walker->lines[b][j] = j < 3 ? walker->lines[b][j + 1] : sum;
    }
  }
  walker->last_line = along.whole + 2;
  real weights[4];
  ks_keys_weights(along.fraction, weights);
#pragma unroll
  for (int b = 0; b < KS_BANDS; ++b) {
    real sum = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) sum += weights[j] * walker->lines[b][j];
    if (!isfinite(sum)) sum = ks_beside_gap(bands + b * scene.between_bands, scene, along, walker->across, nodata);
    values[b] = along.is_covered && walker->across.is_covered ? sum : NAN;
  }
#endif
}

// Where across a thread is, and where its run starts.
#define KS_POSITION (KS_TEAM_INDEX * KS_TEAM + KS_LANE)
#define KS_RUN_START(scene, every) (((scene).first_run + (int)blockIdx.y) * (every) * (scene).run)

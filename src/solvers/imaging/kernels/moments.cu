// For each team, over the pixels that all bands and the pan band have: their count, their sums and the lower triangle
// of their products. Values are taken about a pivot near the mean, which keeps short sums in float32 exact enough.
#define KS_VALUES (KS_BANDS + 1)
#define KS_SUMS (1 + KS_VALUES + KS_VALUES * (KS_VALUES + 1) / 2)

typedef struct {
  real values[KS_VALUES];
} Pivot;

// Only one run in `every` is read.
__global__ void __launch_bounds__(256)
    moments(real* __restrict__ partials, const pixel_t* __restrict__ bands, const pan_t* __restrict__ pan,
            ks_scene scene, real nodata, real pan_nodata, Pivot pivot, int every) {
  KS_TEAM_MEMORY real scratch[KS_TEAM_SCRATCH(KS_SUMS)];
  const int position = KS_POSITION, start = KS_RUN_START(scene, every);
  const int end = position < scene.across.pan_count ? min(start + scene.run, scene.along.pan_count) : start;
  ks_walker walker;
  ks_start_walk(&walker, scene, position);
  real sums[KS_SUMS];
#pragma unroll
  for (int k = 0; k < KS_SUMS; ++k) sums[k] = 0;
#if KS_SAME_GRID
#pragma unroll 4
#endif
  for (int index = start; index < end; ++index) {
    real values[KS_VALUES], check = 0;
    values[KS_BANDS] =
        ks_present((real)pan[index * scene.along.pan_stride + position * scene.across.pan_stride], pan_nodata);
    ks_read_bands(values, &walker, bands, scene, index, nodata);
#pragma unroll
    for (int i = 0; i < KS_VALUES; ++i) check += 0 * values[i];
    sums[0] += check == 0 ? 1 : 0;
#pragma unroll
    for (int i = 0; i < KS_VALUES; ++i) {
      values[i] = check == 0 ? values[i] - pivot.values[i] : 0;
      sums[1 + i] += values[i];
#pragma unroll
      for (int j = 0; j <= i; ++j) sums[1 + KS_VALUES + i * (i + 1) / 2 + j] += values[i] * values[j];
    }
  }
  const long long team = (long long)(scene.first_run + (int)blockIdx.y) * gridDim.x + KS_TEAM_INDEX;
  ks_store_sums(partials + team * KS_SUMS, sums, KS_SUMS, scratch);
}

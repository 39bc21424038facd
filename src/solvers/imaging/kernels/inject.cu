// Brings the bands to the pan band's grid, and moves each pixel along the first axis until its component there is the
// scaled pan value.
typedef struct {
  real means[KS_BANDS], axis[KS_BANDS];
  real pan_mean, gain;
} Injection;

// `fill` marks a missing pixel. One that would come out as that becomes `beside_fill`.
__global__ void __launch_bounds__(256)
    inject(result_t* __restrict__ out, const pixel_t* __restrict__ bands, const pan_t* __restrict__ pan, ks_scene scene,
           real nodata, real pan_nodata, Injection injection, real fill, real beside_fill) {
  const int position = KS_POSITION, start = KS_RUN_START(scene, 1), end = min(start + scene.run, scene.along.pan_count);
  if (position >= scene.across.pan_count) return;
  const result_t missing = ks_result(fill), instead = ks_result(beside_fill);
  ks_walker walker;
  ks_start_walk(&walker, scene, position);
#if KS_SAME_GRID
#pragma unroll 4
#endif
  for (int index = start; index < end; ++index) {
    real values[KS_BANDS];
    const real sharp = (real)pan[index * scene.along.pan_stride + position * scene.across.pan_stride];
    ks_read_bands(values, &walker, bands, scene, index, nodata);
    real detail = injection.gain * (ks_present(sharp, pan_nodata) - injection.pan_mean);
#pragma unroll
    for (int b = 0; b < KS_BANDS; ++b) detail -= injection.axis[b] * (values[b] - injection.means[b]);
    result_t* to = out + (index * scene.along.out_stride + position * scene.across.out_stride);
#pragma unroll
    for (int b = 0; b < KS_BANDS; ++b) {
      const result_t result = ks_result(values[b] + injection.axis[b] * detail);
      to[b * scene.between_results] = !isfinite(detail) ? missing : result == missing ? instead : result;
    }
  }
}

// The sums of one step of a global fit, for each tile. On a GPU a tile is 64 columns by 4 runs of rows, and a thread
// walks down its run; elsewhere it is a row.
#define KS_SUMS (KS_FIRST_SENSITIVITY + 6 + KS_BASIS)

// With `term` of 0 or more, that term of the model stands in for r, which gives a row of the normal matrix.
__device__ __forceinline__ void sum_run(int order, int term, float* sums, const float4* __restrict__ reference,
                                        const float* __restrict__ frame, const float* __restrict__ basis,
                                        const ks_level* levels, int level_index, const ks_fit* __restrict__ fit,
                                        ks_frame_of_fit axes) {
  const ks_level level = levels[level_index];
  const int tile = KS_TEAM_INDEX, full_width = levels[0].width;
  const long long plane = (long long)full_width * levels[0].height;
  const int first_x = KS_GPU ? level.left + tile % level.tile_columns * 64 + KS_LANE % 64 : level.left;
  const int first_y = level.top + (KS_GPU ? (tile / level.tile_columns * 4 + KS_LANE / 64) * level.run : tile);
  const int count = !KS_GPU                 ? level.right - level.left
                    : first_x < level.right ? min(level.run, level.bottom - first_y)
                                            : 0;
  const float size = (float)(1 << level_index), bias = fit->bias, gain = fit->gain;
  float p[6 + KS_BASIS];
#pragma unroll
  for (int k = 0; k < 6 + KS_BASIS; ++k) p[k] = fit->p[k] / size;
#if KS_GPU && KS_BASIS == 0
#pragma unroll 2
#endif
  for (int i = 0; i < count; ++i) {
    const int x = KS_GPU ? first_x : first_x + i, y = KS_GPU ? first_y + i : first_y;
    const float4 known = reference[level.offset + y * level.width + x];
    if (!KS_GPU && known.w == 0) continue;
    const float across = ((float)x * size - axes.x0) * axes.x_scale, down = ((float)y * size - axes.y0) * axes.y_scale;
    float u = p[0] + p[1] * across + p[2] * down, v = p[3] + p[4] * across + p[5] * down;
    float terms[6 + KS_BASIS] = {known.y, known.y * across, known.y * down, known.z, known.z * across, known.z * down};
    const float* field = basis + ((long long)(y << level_index) * full_width + (x << level_index));
#pragma unroll
    for (int k = 6; k < 6 + KS_BASIS; ++k, field += 2 * plane) {
      u += p[k] * field[0], v += p[k] * field[plane];
      terms[k] = known.y * field[0] + known.z * field[plane];
    }
    float value;
    const float weight =
        known.w * ks_sample(order, frame + level.offset, level.width, level.height, x, y, u, v, &value);
    const float f = known.x - axes.mean;
    float r = term < 0 ? value - bias - gain * f : term == 0 ? 1 : f;
#pragma unroll
    for (int k = 0; k < 6 + KS_BASIS; ++k) r = term == k + 2 ? terms[k] : r;
    ks_add_levels(sums, weight, f, r);
#pragma unroll
    for (int k = 0; k < 6 + KS_BASIS; ++k) sums[KS_FIRST_SENSITIVITY + k] += weight * r * terms[k];
  }
}

// With KS_NORMAL, blockIdx.y is the term.
__global__ void __launch_bounds__(256)
    global_sums(float* __restrict__ partials, const float4* __restrict__ reference, const float* __restrict__ frame,
                const float* __restrict__ basis, const ks_level* __restrict__ levels, const ks_fit* __restrict__ fit,
                ks_frame_of_fit axes) {
  KS_TEAM_MEMORY float scratch[KS_TEAM_SCRATCH(KS_SUMS)];
  const int level = fit->level, tiles = levels[level].tiles, term = KS_NORMAL ? (int)blockIdx.y : -1;
  if (KS_TEAM_INDEX >= tiles && (KS_WARPS || !KS_GPU)) return;
  float sums[KS_SUMS];
#pragma unroll
  for (int k = 0; k < KS_SUMS; ++k) sums[k] = 0;
  if (level == 0) {
    sum_run(KS_ORDER, term, sums, reference, frame, basis, levels, 0, fit, axes);
  } else {
    sum_run(1, term, sums, reference, frame, basis, levels, level, fit, axes);
  }
  ks_store_sums(partials + ((int)blockIdx.y * tiles + KS_TEAM_INDEX) * KS_SUMS, sums, KS_SUMS, scratch);
}

// A team of KS_TEAM threads shares one piece of work: a block on a GPU, and a single thread elsewhere.
#if KS_GPU
#define KS_LANE ((int)threadIdx.x)
#define KS_TEAM_INDEX ((int)blockIdx.x)
#define KS_MEET() __syncthreads()
#define KS_TEAM_MEMORY __shared__
#else
#define KS_LANE 0
#define KS_TEAM_INDEX ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define KS_MEET()
#define KS_TEAM_MEMORY
#endif

// The reals of team memory that sums of `count` values need.
#define KS_TEAM_SCRATCH(count) (KS_WARPS ? KS_TEAM / 32 * (count) : 4 * KS_TEAM)

// Gives each thread the team's sums of the first `count` values, always added in the same order.
__device__ __forceinline__ void ks_team_sums(real* values, int count, real* scratch) {
#if KS_WARPS
#pragma unroll
  for (int k = 0; k < count; ++k) {
    for (int reach = 16; reach > 0; reach /= 2) values[k] += __shfl_xor_sync(~0U, values[k], reach);
    if (KS_TEAM > 32 && KS_LANE % 32 == 0) scratch[KS_LANE / 32 * count + k] = values[k];
  }
  if (KS_TEAM == 32) return;
  __syncthreads();
  for (int k = KS_LANE; k < count; k += KS_TEAM) {
    for (int warp = 1; warp < KS_TEAM / 32; ++warp) scratch[k] += scratch[warp * count + k];
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < count; ++k) values[k] = scratch[k];
  __syncthreads();
#elif KS_GPU
#pragma unroll
  for (int first = 0; first < count; first += 4) {
    for (int k = 0; k < 4; ++k) scratch[4 * KS_LANE + k] = first + k < count ? values[first + k] : 0;
    __syncthreads();
    if (KS_LANE < 32) {
      for (int at = KS_LANE + 32; at < 4 * KS_TEAM; at += 32) scratch[KS_LANE] += scratch[at];
    }
    __syncthreads();
    for (int k = 0; k < 4 && first + k < count; ++k) {
      values[first + k] = 0;
      for (int at = k; at < 32; at += 4) values[first + k] += scratch[at];
    }
    __syncthreads();
  }
#endif
}

// Writes those sums to `to`.
__device__ __forceinline__ void ks_store_sums(real* to, real* values, int count, real* scratch) {
  ks_team_sums(values, count, scratch);
  if (KS_LANE == 0) {
#pragma unroll
    for (int k = 0; k < count; ++k) to[k] = values[k];
  }
}

// Scans one total from each thread, in segments of `lanes` threads, a power of two from 32 up. It returns the total of
// the earlier threads of the segment, and gives that of all in `whole`. A barrier must stand between two calls.
#if KS_WARPS
#define KS_WORDS ((int)(sizeof(ks_total) + 3) / 4)
union ks_words {
  ks_total total;
  unsigned words[KS_WORDS];
  __device__ ks_words() : words() {}
};

__device__ inline ks_total ks_from_lane(ks_total total, int lane) {
  ks_words both;
  both.total = total;
#pragma unroll
  for (int k = 0; k < KS_WORDS; ++k) both.words[k] = __shfl_sync(~0u, both.words[k], lane);
  return both.total;
}

// With the lane's own total.
__device__ inline ks_total ks_scan_warp(ks_total total) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int reach = 1; reach < 32; reach *= 2) {
    const ks_total earlier = ks_from_lane(total, (lane - reach) & 31);
    if (lane >= reach) total = ks_combine(earlier, total);
  }
  return total;
}

__device__ inline ks_total ks_scan_block(ks_total total, int lanes, ks_total* whole) {
  __shared__ ks_total totals[KS_BLOCK / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, leader = warp & ~(lanes / 32 - 1);
  total = ks_scan_warp(total);
  if (lane == 31) totals[warp] = total;
  total = ks_from_lane(total, (lane - 1) & 31);
  __syncthreads();
  ks_total before = ks_neutral();
  *whole = before;
#pragma unroll
  for (int other = 0; other < KS_BLOCK / 32; ++other) {
    if (other == warp) before = *whole;
    if (other >= leader && other < leader + lanes / 32) *whole = ks_combine(*whole, totals[other]);
  }
  return lane == 0 ? before : ks_combine(before, total);
}
#define KS_SYNC_WARP() __syncwarp()
#else
__device__ inline ks_total ks_scan_block(ks_total total, int lanes, ks_total* whole) {
  __shared__ ks_total totals[2 * KS_BLOCK];
  const int lane = threadIdx.x & (lanes - 1);
  int at = threadIdx.x;
  totals[at] = total;
  __syncthreads();
  for (int reach = 1; reach < KS_BLOCK; reach *= 2) {
    totals[at ^ KS_BLOCK] = lane >= reach ? ks_combine(totals[at - reach], totals[at]) : totals[at];
    at ^= KS_BLOCK;
    __syncthreads();
  }
  *whole = totals[at - lane + lanes - 1];
  return lane == 0 ? ks_neutral() : totals[at - 1];
}
#define KS_SYNC_WARP() __syncthreads()
#endif

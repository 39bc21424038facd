// An expression at `count` places along group 0. A thread's items lie a block apart, so that a warp's accesses are
// adjacent at any alignment. All start `skew` places early, which lets a warp write whole cache lines.
#define KS_IS_DUE(k) (k * KS_BLOCK < left && (k > 0 || start >= 0))

__global__ void ks_map(long long first, long long count, int skew, KS_PARAMETERS) {
  const long long start = (first + blockIdx.x) * (KS_BLOCK * KS_ITEMS) + threadIdx.x - skew;
  const int left = ks_at_most(count - start, KS_BLOCK * KS_ITEMS);
  ks_place places[KS_ITEMS];
  ks_loaded loaded[KS_ITEMS];
  ks_value values[KS_ITEMS];
#pragma unroll
  for (int k = 0; k < KS_ITEMS; ++k) {
    places[k] = KS_ALONG(0, ks_origin(), start + k * KS_BLOCK);
    if (KS_IS_DUE(k)) loaded[k] = KS_LOAD(places[k]);
  }
#pragma unroll
  for (int k = 0; k < KS_ITEMS; ++k) {
    if (KS_IS_DUE(k)) values[k] = KS_COMPUTE(loaded[k]);
  }
#pragma unroll
  for (int k = 0; k < KS_ITEMS; ++k) {
    if (KS_IS_DUE(k)) KS_STORE(places[k], values[k]);
  }
}

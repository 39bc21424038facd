// An expression at `count` places along group 0. A thread's items lie a block apart, so that a warp's accesses are
// adjacent at any alignment.
__global__ void ks_map(long long first, long long count, KS_PARAMETERS) {
  const long long start = (first + blockIdx.x) * (KS_BLOCK * KS_ITEMS) + threadIdx.x;
  const int left = ks_at_most(count - start, KS_BLOCK * KS_ITEMS);
  ks_place places[KS_ITEMS];
  ks_loaded loaded[KS_ITEMS];
  ks_value values[KS_ITEMS];
#pragma unroll
  for (int k = 0; k < KS_ITEMS; ++k) {
    places[k] = KS_ALONG(0, ks_origin(), start + k * KS_BLOCK);
    if (k * KS_BLOCK < left) loaded[k] = KS_LOAD(places[k]);
  }
#pragma unroll
  for (int k = 0; k < KS_ITEMS; ++k) {
    if (k * KS_BLOCK < left) values[k] = KS_COMPUTE(loaded[k]);
  }
#pragma unroll
  for (int k = 0; k < KS_ITEMS; ++k) {
    if (k * KS_BLOCK < left) KS_STORE(places[k], values[k]);
  }
}

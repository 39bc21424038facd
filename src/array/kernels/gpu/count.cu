// Counts how often the expression, at `count` places along group 0, has each value below `bins`. A block takes `span`
// places, and counts the lowest `near` values in shared memory. After the counts come two numbers: whether any value
// was outside, and how many of the near bins it takes to hold all that are used.
__global__ void ks_count(long long first, long long count, long long span, long long bins, int near, unsigned long long* counts,
                         KS_PARAMETERS) {
  extern __shared__ unsigned table[];
  for (int bin = threadIdx.x; bin <= near; bin += KS_BLOCK) table[bin] = 0;
  __syncthreads();
  long long index = (first + blockIdx.x) * span + threadIdx.x;
  bool outside = false;
  for (int left = ks_at_most(count - index, (int)span - threadIdx.x); left > 0; left -= KS_BLOCK * KS_ITEMS, index += KS_BLOCK * KS_ITEMS) {
    ks_loaded loaded[KS_ITEMS];
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) {
      if (k * KS_BLOCK < left) loaded[k] = KS_LOAD(KS_ALONG(0, ks_origin(), index + k * KS_BLOCK));
    }
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) {
      if (k * KS_BLOCK >= left) continue;
      const unsigned long long bin = (unsigned long long)KS_COMPUTE(loaded[k]);
      if (bin < (unsigned)near) {
        atomicAdd(&table[(int)bin], 1u);
      } else if (bin < (unsigned long long)bins) {
        atomicAdd(&counts[bin], 1ull);
      } else {
        outside = true;
      }
    }
  }
  __syncthreads();
  unsigned used = 0;
  for (int bin = threadIdx.x; bin < near; bin += KS_BLOCK) {
    if (table[bin] != 0) atomicAdd(&counts[bin], (unsigned long long)table[bin]), used = bin + 1;
  }
  atomicMax(&table[near], used);
  __syncthreads();
  if (outside) counts[bins] = 1;
  if (threadIdx.x == 0) atomicMax((unsigned*)&counts[bins + 1], table[near]);
}

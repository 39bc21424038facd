// Counts how often the expression, at `count` places along group 0, has each value below `bins`. A block takes `span`
// places, and counts the lowest `near` values in shared memory. After the counts come two numbers: whether any value
// was outside, and how many of the near bins it takes to hold all that are used.
//
// The table leaves little room for the cache, in which a load that straddles two lines takes twice as much. So the
// blocks start `head` places in, where a line does.
__device__ inline void ks_tally(ks_value value, unsigned* table, int near, long long bins, unsigned long long* counts) {
  const unsigned long long bin = (unsigned long long)value;
  if (bin < (unsigned)near) {
    atomicAdd(&table[(int)bin], 1u);
  } else if (bin < (unsigned long long)bins) {
    atomicAdd(&counts[bin], 1ull);
  } else {
    table[near + 1] = 1;
  }
}

__global__ void ks_count(long long first, long long count, int head, long long span, long long bins, int near,
                         unsigned long long* counts, KS_PARAMETERS) {
  extern __shared__ unsigned table[];
  for (int bin = threadIdx.x; bin < near + 2; bin += KS_BLOCK) table[bin] = 0;
  __syncthreads();
  long long index = head + (first + blockIdx.x) * span + threadIdx.x;
  int left = ks_at_most(count - index, (int)span - threadIdx.x);
  for (; left > (KS_ITEMS - 1) * KS_BLOCK; left -= KS_BLOCK * KS_ITEMS, index += KS_BLOCK * KS_ITEMS) {
    ks_loaded loaded[KS_ITEMS];
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) loaded[k] = KS_LOAD(KS_ALONG(0, ks_origin(), index + k * KS_BLOCK));
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) ks_tally(KS_COMPUTE(loaded[k]), table, near, bins, counts);
  }
#pragma unroll 1
  for (; left > 0; left -= KS_BLOCK, index += KS_BLOCK)
    ks_tally(KS_VALUE(KS_ALONG(0, ks_origin(), index)), table, near, bins, counts);
  if (first + blockIdx.x == 0 && threadIdx.x < head)
    ks_tally(KS_VALUE(KS_ALONG(0, ks_origin(), threadIdx.x)), table, near, bins, counts);
  __syncthreads();
  unsigned used = 0;
  for (int bin = threadIdx.x; bin < near; bin += KS_BLOCK) {
    if (table[bin] != 0) atomicAdd(&counts[bin], (unsigned long long)table[bin]), used = bin + 1;
  }
  atomicMax(&table[near], used);
  __syncthreads();
  if (threadIdx.x < 2) atomicMax((unsigned*)&counts[bins + threadIdx.x], table[near + 1 - threadIdx.x]);
}

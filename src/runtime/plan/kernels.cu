// What plans do for themselves.
#define KS_EACH(i, count)                                                         \
  for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < count; \
       i += (long long)gridDim.x * blockDim.x)

__global__ void ks_advance(long long* counters, long long steps) {
  counters[blockIdx.x * blockDim.x + threadIdx.x] += steps;
}

__global__ void ks_fill(KS_WORD* to, long long count, unsigned long long even, unsigned long long odd) {
  KS_EACH(i, count) to[i] = (KS_WORD)(i % 2 == 0 ? even : odd);
}

// `axes` has an extent and a stride in words for each axis but the slowest, the fastest first.
__global__ void ks_take_sample(const long long* counter, long long steps, long long every, long long slots,
                               const KS_WORD* from, long long count, long long stride, const long long* axes, int rank,
                               KS_WORD* ring) {
  if (counter != 0) steps += *counter;
  if (every > 1 && steps % every != 0) return;
  KS_WORD* to = ring + (steps / every - 1) % slots * count;
  KS_EACH(i, count) {
    long long rest = i, at = 0;
    for (int axis = 0; axis < rank; ++axis) {
      at += rest % axes[2 * axis] * axes[2 * axis + 1];
      rest /= axes[2 * axis];
    }
    to[i] = from[at + rest * stride];
  }
}

// A warp copies a bundle's elements and vectors to shared memory, and then each thread sums one row.
#define KS_PACK (16 / (int)sizeof(ks_value))

typedef struct __attribute__((aligned(16))) {
  ks_value at[4];
} ks_four;

// Returns where in `to` the first element lands.
__device__ inline int ks_start_copy(ks_value* to, const ks_value* from, int count, int lane) {
#if __CUDA_ARCH__ >= 800 && defined(KS_ON_CUDA)
  const int skew = (int)((unsigned long long)from % 16 / sizeof(ks_value));
  const int packs = (skew + count) / KS_PACK, last = packs * KS_PACK + lane;
  const unsigned place = (unsigned)__cvta_generic_to_shared(to);
  from -= skew;
#pragma unroll
  for (int turn = 0; turn < 32 / KS_PACK; ++turn) {
    const int pack = lane + 32 * turn;
    if (pack < packs)
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place + 16 * pack), "l"(from + pack * KS_PACK));
  }
  if (last < skew + count) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place + last * (int)sizeof(ks_value)),
                 "l"(from + last), "n"(sizeof(ks_value)));
  }
  return skew;
#else
  for (int at = lane; at < count; at += 32) to[at] = from[at];
  return 0;
#endif
}

__device__ inline void ks_finish_copy() {
#if __CUDA_ARCH__ >= 800 && defined(KS_ON_CUDA)
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncwarp();
}

__global__ void __launch_bounds__(KS_BLOCK)
    ks_ragged_bundles(long long first, long long count, const ks_bundle* __restrict__ bundles,
                      const ks_value* __restrict__ a, const ks_value* __restrict__ x, ks_value* y, ks_value alpha,
                      ks_value beta) {
  __shared__ ks_four staged[KS_BLOCK / 32][32 * 8 + 2], vectors[KS_BLOCK / 32][KS_PIECES][8 + 1];
  const int lane = threadIdx.x % 32, team = threadIdx.x / 32;
  const ks_bundle bundle = bundles[min((first + blockIdx.x) * (KS_BLOCK / 32) + team, count)];
  ks_value* elements = (ks_value*)staged[team];
  elements += ks_start_copy(elements, a + bundle.a, bundle.elements, lane);
  const unsigned starts = bundle.starts & (~0U >> (31 - lane));
  const int piece = __popc(starts) - 1, row = lane - (31 - __clz(starts));
  int place = 0, columns = 0;
  ks_value factors[KS_PIECES];
#pragma unroll
  for (int p = 0; p < KS_PIECES; ++p) {
    factors[p] = lane < bundle.pieces[p].columns ? x[bundle.pieces[p].x + lane] : 0;
    if (p == piece) place = bundle.pieces[p].place, columns = bundle.pieces[p].columns;
  }
#pragma unroll
  for (int p = 0; p < KS_PIECES; ++p) ((ks_value*)vectors[team][p])[lane] = factors[p];
  ks_finish_copy();
  if (lane >= bundle.rows) return;

  // Rows whose length is a multiple of 8 would meet in the same banks, so they take their columns in other orders.
  const int turn = columns % 8 ? 0 : columns % 16 ? row / 4 % 2 : columns % 32 ? row / 2 % 4 : row % 8;
  const ks_value* own = elements + place + row * columns;
  ks_value sum = 0;
#pragma unroll
  for (int four = 0; four < 8; ++four) {
    const ks_four some = vectors[team][piece][four ^ turn];
    const ks_value* part = own + 4 * (four ^ turn);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (4 * four + k < columns) sum += part[k] * some.at[k];
    }
  }
  y[bundle.y + lane] = beta == 0 ? alpha * sum : alpha * sum + beta * y[bundle.y + lane];
}

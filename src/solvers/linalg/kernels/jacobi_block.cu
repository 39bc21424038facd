// A block takes KS_SLOTS matrices through all their sweeps. The first KS_HELD rows stay in shared memory: all, only
// those of the matrix, or none.
#define KS_THREADS (KS_SLOTS * KS_PAIRS * KS_PARTS)

__global__ void __launch_bounds__(KS_THREADS) ks_jacobi(real* work, real* last_sweeps, long long first, int sweeps) {
  extern __shared__ real memory[];
  __shared__ int moved_at;
  const int pairs = KS_PAIRS, pitch = 2 * KS_PAIRS, row = pitch * KS_SLOTS, rounds = pitch - 1;
  const int slot = threadIdx.x % KS_SLOTS, pair = threadIdx.x / KS_SLOTS % pairs, part = threadIdx.x / KS_SLOTS / pairs;
  work += (first + blockIdx.x) * (KS_ROWS + KS_VECTOR_ROWS) * row;
#if KS_HELD > 0
  real* a = memory + slot;
#else
  real* a = work + slot;
#endif
#if KS_HELD > KS_ROWS
  real* v = memory + KS_ROWS * row + slot;
#else
  real* v = work + KS_ROWS * row + slot;
#endif
  real* turns = memory + KS_HELD * row + slot;
  real* products = turns + row;
  for (int at = threadIdx.x; at < KS_HELD * row; at += KS_THREADS) memory[at] = work[at];
  if (threadIdx.x == 0) moved_at = -1;
  __syncthreads();
  bool is_busy = true;
  for (int sweep = 1; sweep <= sweeps && is_busy; ++sweep) {
    is_busy = false;
    for (int round = 0; round < rounds; ++round) {
#if KS_IS_SVD
      ks_pair_products(products, a, KS_ROWS, pitch, pairs, round, pair, part, KS_PARTS);
      __syncthreads();
#endif
      if (part == 0 && ks_choose_rotation(turns, a, products, KS_ROWS, pitch, pairs, round, pair, KS_PARTS) > 0) {
        moved_at = sweep * rounds + round;
        if (sweep == sweeps) last_sweeps[(first + blockIdx.x) * KS_SLOTS + slot] = sweep;
      }
      __syncthreads();
      if (moved_at == sweep * rounds + round) {
        is_busy = true;
        ks_apply_rotations(a, v, turns, KS_ROWS, KS_VECTOR_ROWS, pitch, pairs, round, pair, part, KS_PARTS);
      }
      __syncthreads();
    }
  }
  for (int at = threadIdx.x; at < KS_HELD * row; at += KS_THREADS) work[at] = memory[at];
}

// A thread updates KS_WIDTH columns of a factor F (rank x length) in X ~ G' F. `cross` is G X, and `gram` G G'.
// With KS_STAGES the rank is at most 16: the columns stay in registers, and `gram` is wide, and padded in shared
// memory.
#if KS_STAGES
typedef wide ks_gram_t;
#define KS_EACH_PADDED(k) _Pragma("unroll") for (int k = 0; k < 16; ++k)
#define KS_EACH(k) KS_EACH_PADDED(k) if (k < rank)
#define KS_GRAM(k, l) staged[(k) * 16 + (l)]
#else
typedef real ks_gram_t;
#define KS_EACH(k) for (int k = 0; k < rank; ++k)
#define KS_EACH_PADDED KS_EACH
#define KS_GRAM(k, l) gram[(k) * rank + (l)]
#endif

enum { KS_HALS, KS_MULTIPLY, KS_MULTIPLY_SIGNED, KS_SOLVE };

// For KS_SOLVE, `lower` is the Cholesky factor of `gram`, with reciprocals on its diagonal.
__global__ void ks_update(real* factor, const real* cross, const ks_gram_t* gram, const wide* lower, int length,
                          int rank) {
  const long long j = KS_THREAD_INDEX * KS_WIDTH;
  const int room = (int)(length - j);
  const reals zero = ks_all(0);
  reals f[KS_MOST_RANK], c[KS_MOST_RANK];
  KS_EACH_PADDED(k) {
    f[k] = k < rank && room > 0 ? ks_load(factor + (long long)k * length + j, room) : zero;
    c[k] = k < rank && room > 0 ? ks_load(cross + (long long)k * length + j, room) : zero;
  }
#if KS_STAGES
  __shared__ real staged[256];
#pragma unroll
  for (int done = 0; done < 256; done += 64) {
    const int at = done + threadIdx.x;
    staged[at] = at / 16 < rank && at % 16 < rank ? (real)gram[at / 16 * rank + at % 16] : 0;
  }
  __syncthreads();
#endif
  if (room <= 0) return;
  KS_EACH(k) {
    reals plus = zero, minus = zero;
    KS_EACH_PADDED(l) {
      const real entry = KS_GRAM(k, l);
      plus += (KS_RULE == KS_MULTIPLY_SIGNED ? max(entry, (real)0) : entry) * f[l];
      if (KS_RULE == KS_MULTIPLY_SIGNED) minus += max(-entry, (real)0) * f[l];
    }
    // A denominator is at least f[k] times the diagonal, so dividing f[k] first cannot overflow.
    if (KS_RULE == KS_HALS) {
      const real diagonal = KS_GRAM(k, k);
      c[k] = f[k] = diagonal > 0 ? ks_larger_of(f[k] + (c[k] - plus) / diagonal, zero) : f[k];
    } else if (KS_RULE == KS_MULTIPLY) {
      c[k] *= f[k] / (plus == 0 ? ks_all(FLT_EPSILON) : plus);
    } else if (KS_RULE == KS_MULTIPLY_SIGNED) {
      plus += ks_larger_of(-c[k], zero), minus += ks_larger_of(c[k], zero);
      c[k] = plus > 0 ? ks_root(f[k]) * ks_root(f[k] / plus * minus) : f[k];
    } else {
      c[k] -= plus;
    }
  }
  if (KS_RULE == KS_SOLVE) {
    // It solves for the change, so a component that the factorization left out stays as it is.
    for (int k = 0; k < rank; ++k) {
      for (int l = 0; l < k; ++l) c[k] -= (real)lower[k * rank + l] * c[l];
      c[k] *= (real)lower[k * rank + k];
    }
    for (int k = rank - 1; k >= 0; --k) {
      for (int l = k + 1; l < rank; ++l) c[k] -= (real)lower[l * rank + k] * c[l];
      c[k] *= (real)lower[k * rank + k];
    }
    KS_EACH(k) c[k] += f[k];
  }
  // Entries die away by the multiplicative rules, and CPUs are slow on subnormal numbers.
  const real least = KS_DOUBLE ? (real)DBL_MIN : FLT_MIN;
  KS_EACH(k) ks_store(factor + (long long)k * length + j, ks_magnitude(c[k]) < least ? zero : c[k], room);
}

// The squares of X - W' H, in tiles of 8 rows by KS_TILE `reals`; nothing unless `is_needed` says so.
#define KS_TILE (KS_GPU ? 4 : 2)
#define KS_EACH_ENTRY _Pragma("unroll") for (int at = 0; at < 8 * KS_TILE; ++at)

__global__ void ks_squared_errors(wide* parts, const real* x, const real* w, const real* h, const int* is_needed, int n,
                                  int m, int rank, long long threads) {
  if (!*is_needed) return;
  const int across = (m + KS_TILE * KS_WIDTH - 1) / (KS_TILE * KS_WIDTH);
  wide total = 0;
  for (long long piece = KS_THREAD_INDEX; piece < (long long)across * ((n + 7) / 8); piece += threads) {
    const int left = (int)(piece % across), top = (int)(piece / across) * 8;
    // Past an edge, the last row or column stands in, and is not counted.
    int columns[KS_TILE];
    reals errors[8 * KS_TILE], column[KS_TILE], sum = ks_all(0);
#pragma unroll
    for (int c = 0; c < KS_TILE; ++c) columns[c] = min((left + c * across) * KS_WIDTH, m - 1);
    KS_EACH_ENTRY {
      const int j = columns[at % KS_TILE];
      errors[at] = ks_load(x + (long long)min(top + at / KS_TILE, n - 1) * m + j, m - j);
    }
    for (long long k = 0; k < rank; ++k) {
#pragma unroll
      for (int c = 0; c < KS_TILE; ++c) column[c] = ks_load(h + k * m + columns[c], m - columns[c]);
      KS_EACH_ENTRY errors[at] -= (w + k * n)[min(top + at / KS_TILE, n - 1)] * column[at % KS_TILE];
    }
    KS_EACH_ENTRY {
      if (top + at / KS_TILE < n && (left + at % KS_TILE * across) * KS_WIDTH < m) sum += errors[at] * errors[at];
    }
    total += ks_lane_sum(sum);
  }
  parts[KS_THREAD_INDEX] = total;
}

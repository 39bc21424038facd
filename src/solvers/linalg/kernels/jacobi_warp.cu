// All of `eigh` for small matrices, in registers. A block is a warp, and KS_PAIRS of its lanes share a matrix. Each has
// two of its rows, with their diagonal entries apart, and two rows of its vectors.
//
// Neighbors rotate and change places, the even pairs and the odd ones in turn, so all have met once the order is
// reversed. Then every column's index is a constant, and only one row in two goes to another lane.
#define KS_SIZE (2 * KS_PAIRS)
#define KS_MATRICES (32 / KS_PAIRS)
#define KS_EACH(j, count) _Pragma("unroll") for (int j = 0; j < (count); ++j)
#define KS_FROM(value, pair) __shfl_sync(~0U, value, first_lane + (pair))
#define KS_STAGED(slot, i, j) staged[((slot) * KS_SIZE + (i)) * (KS_SIZE + 1) + (j)]

#define KS_ROTATE_AND_SWAP(x, y, sine, tau) \
  {                                         \
    const real sheared = (x) - (tau) * (y); \
    x = (y) + (sine) * sheared;             \
    y = sheared - (tau) * (x);              \
  }

#if KS_DOUBLE
#define KS_OVER(a, b) ((a) / (b))
#else
#define KS_OVER __fdividef
#endif

__device__ __forceinline__ bool ks_counts(real entry, real pp, real qq) {
  return entry * entry > KS_EPSILON * KS_EPSILON * fabs(pp * qq) + KS_FLOOR;
}

// The lane has rows 2 pair + is_odd and the next. In an odd round the last lane has the two ends, which rest.
__device__ __forceinline__ void ks_round(real* upper, real* lower, real* pp, real* qq, real* vectors, int is_odd,
                                         int pair, int first_lane) {
  real pq = 0;
  KS_EACH(k, KS_PAIRS - is_odd) {
    const int j = 2 * k + is_odd;
    pq = k == pair ? upper[j + 1] : pq;
    upper[j + 1] = k == pair ? 0 : upper[j + 1], lower[j] = k == pair ? 0 : lower[j];
  }
  const real gap = *qq - *pp, square = gap * gap + 4 * pq * pq;
  const real steep = KS_OVER(gap < 0 ? -2 * pq : 2 * pq, fabs(gap) + square * rsqrt(square));
  const real tangent = ks_counts(pq, *pp, *qq) ? steep : 0, cosine = rsqrt(1 + tangent * tangent);
  const real sine = tangent * cosine, tau = KS_OVER(sine, 1 + cosine);
  const bool rests = is_odd && pair == KS_PAIRS - 1;
  const real new_pp = *qq + tangent * pq, new_qq = *pp - tangent * pq;
  if (!rests) {
    *pp = new_pp, *qq = new_qq;
    KS_EACH(j, KS_SIZE) KS_ROTATE_AND_SWAP(upper[j], lower[j], sine, tau);
  }
  KS_EACH(k, KS_PAIRS - is_odd) {
    const real their_sine = KS_FROM(sine, k), their_tau = KS_FROM(tau, k);
    const int j = 2 * k + is_odd;
    KS_ROTATE_AND_SWAP(upper[j], upper[j + 1], their_sine, their_tau);
    KS_ROTATE_AND_SWAP(lower[j], lower[j + 1], their_sine, their_tau);
    KS_EACH(row, 2 * KS_VECTORS)
    KS_ROTATE_AND_SWAP(vectors[row * KS_SIZE + j], vectors[row * KS_SIZE + j + 1], their_sine, their_tau);
  }
}

__global__ void __launch_bounds__(32, KS_BLOCKS)
    ks_small_eigh(real* values, real* all_vectors, bool* converged, int* has_failure, real* peaks, const real* matrices,
                  long long count, int sweeps) {
  __shared__ real staged[KS_MATRICES * KS_SIZE * (KS_SIZE + 1)];
  // Lanes that are left over repeat the first ones, and write nothing.
  const int slot = threadIdx.x / KS_PAIRS % KS_MATRICES, pair = threadIdx.x % KS_PAIRS, first_lane = slot * KS_PAIRS;
  const long long first = (long long)blockIdx.x * KS_MATRICES;
  const int present = (int)min(count - first, (long long)KS_MATRICES), area = KS_ORDER * KS_ORDER;
  const bool writes = threadIdx.x < present * KS_PAIRS;
#pragma unroll 8
  for (int at = threadIdx.x; at < KS_MATRICES * area; at += 32)
    KS_STAGED(at / area, at % area / KS_ORDER, at % KS_ORDER) = at < present * area ? matrices[first * area + at] : 0;
  __syncwarp();

  real x[KS_SIZE], y[KS_SIZE], vectors[2 * KS_SIZE], own_peak = 0, peak = 0;
  const int i = 2 * pair;
  KS_EACH(j, KS_SIZE) {
    x[j] = j < KS_ORDER ? KS_STAGED(slot, max(i, j), min(i, j)) : 0;
    y[j] = j < KS_ORDER && i + 1 < KS_ORDER ? KS_STAGED(slot, max(i + 1, j), min(i + 1, j)) : 0;
    own_peak = isnan(x[j]) || isnan(y[j]) ? INFINITY : fmax(own_peak, fmax(fabs(x[j]), fabs(y[j])));
  }
  KS_EACH(k, KS_PAIRS) peak = fmax(peak, KS_FROM(own_peak, k));
  // Two factors, since one may be beyond the type's range.
  const int shift = ks_shift(peak);
  const real scale = ldexp((real)1, shift / 2), rest = ldexp((real)1, shift - shift / 2);
  real xx = isfinite(peak) ? KS_STAGED(slot, i, i) * scale * rest : 0;
  real yy = isfinite(peak) && i + 1 < KS_ORDER ? KS_STAGED(slot, i + 1, i + 1) * scale * rest : 0;
  KS_EACH(j, KS_SIZE) {
    x[j] = isfinite(peak) && j != i ? x[j] * scale * rest : 0;
    y[j] = isfinite(peak) && j != i + 1 ? y[j] * scale * rest : 0;
    vectors[j] = j == i, vectors[KS_SIZE + j] = j == i + 1;
  }

  int sweep = 1;
  unsigned busy_lanes = 0;
  for (;; ++sweep) {
    bool is_busy = false;
    KS_EACH(j, KS_SIZE) {
      const real diagonal = KS_FROM(j % 2 ? yy : xx, j / 2);
      is_busy |= ks_counts(x[j], xx, diagonal) | ks_counts(y[j], yy, diagonal);
    }
    busy_lanes = __ballot_sync(~0U, is_busy);
    if (busy_lanes == 0 || sweep == sweeps) break;
    const int next = (pair + 1) % KS_PAIRS, previous = (pair + KS_PAIRS - 1) % KS_PAIRS;
#pragma unroll 1
    for (int round = 0; round < KS_PAIRS; ++round) {
      ks_round(x, y, &xx, &yy, vectors, 0, pair, first_lane);
      KS_EACH(j, KS_SIZE) x[j] = KS_FROM(x[j], next);
      xx = KS_FROM(xx, next);
      ks_round(y, x, &yy, &xx, vectors, 1, pair, first_lane);
      KS_EACH(j, KS_SIZE) x[j] = KS_FROM(x[j], previous);
      xx = KS_FROM(xx, previous);
    }
  }

  // Each column's first place breaks ties, and puts last the one that pads an odd order.
  const bool is_reversed = sweep % 2 == 0;
  if (KS_ORDER % 2 && is_reversed && pair == 0) xx = INFINITY;
  if (KS_ORDER % 2 && !is_reversed && pair == KS_PAIRS - 1) yy = INFINITY;
  int x_rank = 0, y_rank = 0;
  KS_EACH(j, KS_SIZE) {
    const real other = KS_FROM(j % 2 ? yy : xx, j / 2);
    x_rank += other == xx ? (is_reversed ? j > i : j < i) : other < xx;
    y_rank += other == yy ? (is_reversed ? j > i + 1 : j < i + 1) : other < yy;
  }
  const bool is_good = isfinite(peak) && (busy_lanes >> first_lane) % (1U << KS_PAIRS) == 0;
  if (writes) {
    values += (first + slot) * KS_ORDER;
    if (x_rank < KS_ORDER) values[x_rank] = is_good ? ldexp(xx, -ks_shift(peak)) : NAN;
    if (y_rank < KS_ORDER) values[y_rank] = is_good ? ldexp(yy, -ks_shift(peak)) : NAN;
    if (pair == 0) converged[first + slot] = is_good, peaks[first + slot] = peak;
    if (!is_good) atomicOr(has_failure, 1);
  }
#if KS_VECTORS
  __syncwarp();
  KS_EACH(j, KS_SIZE) {
    const int rank = KS_FROM(j % 2 ? y_rank : x_rank, j / 2);
    if (writes) KS_STAGED(slot, i, rank) = vectors[j], KS_STAGED(slot, i + 1, rank) = vectors[KS_SIZE + j];
  }
  __syncwarp();
#pragma unroll 8
  for (int at = threadIdx.x; at < present * area; at += 32)
    all_vectors[first * area + at] = KS_STAGED(at / area, at % area / KS_ORDER, at % KS_ORDER);
#endif
}

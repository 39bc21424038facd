// The phases of a round of Jacobi's method. Its 2 * pairs columns meet like the teams of a tournament, so the rotations
// of a round are disjoint. A pair's rows are shared among `parts` threads. Beneath the matrix is the product of its
// rotations. KS_SLOTS matrices are interleaved for the threads of a block, or KS_WIDTH for the lanes of one.
#define KS_AT(a, i, j) (a)[((i) * pitch + (j)) * KS_SLOTS]
#define KS_SINE(pair) turns[(pair) * KS_SLOTS]
#define KS_TAU(pair) turns[(pairs + (pair)) * KS_SLOTS]
#define KS_PRODUCT(which, part, pair) products[(((part) * 3 + (which)) * pairs + (pair)) * KS_SLOTS]

__device__ __forceinline__ int ks_first_of(int pair, int round, int pairs) {
  return round + pair - (round + pair >= 2 * pairs - 1 ? 2 * pairs - 1 : 0);
}

__device__ __forceinline__ int ks_second_of(int pair, int round, int pairs) {
  return pair == 0 ? 2 * pairs - 1 : round - pair + (round < pair ? 2 * pairs - 1 : 0);
}

// Three shears, with tau = sine / (1 + cosine). A small rotation keeps lengths although its cosine would round to 1.
#define KS_ROTATE(x, y, sine, tau) x -= (tau) * (y), y += (sine) * (x), x -= (tau) * (y)

__device__ __forceinline__ void ks_pair_products(reals* products, const reals* a, int m, int pitch, int pairs,
                                                 int round, int pair, int part, int parts) {
  const int p = ks_first_of(pair, round, pairs), q = ks_second_of(pair, round, pairs);
  reals pp = ks_all(0), qq = pp, pq = pp;
  for (int i = part; i < m; i += parts) {
    const reals x = KS_AT(a, i, p), y = KS_AT(a, i, q);
    pp += x * x, qq += y * y, pq += x * y;
  }
  KS_PRODUCT(0, part, pair) = pp, KS_PRODUCT(1, part, pair) = qq, KS_PRODUCT(2, part, pair) = pq;
}

// Returns 1 where the pair rotates, and else 0. What counts as zero is relative to the pair, not to the matrix: that
// keeps the digits of small values. A symmetric matrix gets the pair's own four entries here.
__device__ __forceinline__ reals ks_choose_rotation(reals* turns, reals* a, const reals* products, int m, int pitch,
                                                    int pairs, int round, int pair, int parts) {
  const reals zero = ks_all(0), one = ks_all(1);
#if KS_IS_SVD
  reals pp = zero, qq = zero, pq = zero;
  for (int part = 0; part < parts; ++part)
    pp += KS_PRODUCT(0, part, pair), qq += KS_PRODUCT(1, part, pair), pq += KS_PRODUCT(2, part, pair);
  const reals bound = KS_EPSILON * sqrt((real)m) * ks_root(pp) * ks_root(qq);
  const reals moves = (pp < qq ? pp : qq) > KS_FLOOR ? (ks_magnitude(pq) > bound ? one : zero) : zero;
  const reals unit = moves > 0 ? 1 / ks_larger_of(pp, qq) : zero;
#else
  const int p = ks_first_of(pair, round, pairs), q = ks_second_of(pair, round, pairs);
  const reals pp = KS_AT(a, p, p), qq = KS_AT(a, q, q), pq = KS_AT(a, p, q);
  const reals moves = pq * pq > KS_EPSILON * KS_EPSILON * ks_magnitude(pp * qq) + KS_FLOOR ? one : zero, unit = one;
  KS_AT(a, p, q) = KS_AT(a, q, p) = zero;
#endif
  KS_SINE(pair) = KS_TAU(pair) = zero;
  if (ks_lane_sum(moves) == 0) return moves;
  const reals gap = (qq - pp) * unit, twice = 2 * pq * unit;
  const reals steep = (gap < 0 ? -twice : twice) / (ks_magnitude(gap) + ks_root(gap * gap + twice * twice));
  const reals tangent = moves > 0 ? steep : zero, secant = ks_root(1 + tangent * tangent);
  KS_SINE(pair) = tangent / secant, KS_TAU(pair) = tangent / (1 + secant);
#if !KS_IS_SVD
  KS_AT(a, p, p) = pp - tangent * pq, KS_AT(a, q, q) = qq + tangent * pq;
#endif
  return moves;
}

__device__ __forceinline__ void ks_rotate_columns(reals* a, const reals* turns, int rows, int pitch, int pairs,
                                                  int round, int pair, int part, int parts) {
  const int p = ks_first_of(pair, round, pairs), q = ks_second_of(pair, round, pairs);
  const reals sine = KS_SINE(pair), tau = KS_TAU(pair);
#pragma unroll 4
  for (int done = 0; done < rows; done += parts) {
    const int i = done + part;
    if (i >= rows) break;
    reals x = KS_AT(a, i, p), y = KS_AT(a, i, q);
    KS_ROTATE(x, y, sine, tau);
    KS_AT(a, i, p) = x, KS_AT(a, i, q) = y;
  }
}

// The 2 x 2 blocks in which the pair's columns meet the rows of the others.
__device__ __forceinline__ void ks_rotate_blocks(reals* a, const reals* turns, int pitch, int pairs, int round,
                                                 int pair, int part, int parts) {
  const int p = ks_first_of(pair, round, pairs), q = ks_second_of(pair, round, pairs);
  const reals sine = KS_SINE(pair), tau = KS_TAU(pair);
#pragma unroll 4
  for (int done = 0; done < pairs; done += parts) {
    const int other = done + part;
    if (other >= pairs || other == pair) continue;
    const int i = ks_first_of(other, round, pairs), k = ks_second_of(other, round, pairs);
    const reals row_sine = KS_SINE(other), row_tau = KS_TAU(other);
    reals ip = KS_AT(a, i, p), iq = KS_AT(a, i, q), kp = KS_AT(a, k, p), kq = KS_AT(a, k, q);
    KS_ROTATE(ip, iq, sine, tau);
    KS_ROTATE(kp, kq, sine, tau);
    KS_ROTATE(ip, kp, row_sine, row_tau);
    KS_ROTATE(iq, kq, row_sine, row_tau);
    KS_AT(a, i, p) = ip, KS_AT(a, i, q) = iq, KS_AT(a, k, p) = kp, KS_AT(a, k, q) = kq;
  }
}

__device__ __forceinline__ void ks_apply_rotations(reals* a, reals* v, const reals* turns, int m, int vector_rows,
                                                   int pitch, int pairs, int round, int pair, int part, int parts) {
#if KS_IS_SVD
  ks_rotate_columns(a, turns, m, pitch, pairs, round, pair, part, parts);
#else
  ks_rotate_blocks(a, turns, pitch, pairs, round, pair, part, parts);
#endif
  ks_rotate_columns(v, turns, vector_rows, pitch, pairs, round, pair, part, parts);
}

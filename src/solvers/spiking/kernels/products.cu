// Matrices times vectors.
typedef ks_product ks_record;

#if KS_TEAM > 1
#if KS_DOUBLE
typedef double2 ks_pack;
#define KS_PACKED 2
inline real ks_pack_dot(ks_pack a, ks_pack b) { return a.x * b.x + a.y * b.y; }
#else
typedef float4 ks_pack;
#define KS_PACKED 4
inline real ks_pack_dot(ks_pack a, ks_pack b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
#endif

// As ks_share, for aligned vectors. A GPU needs this many bytes in flight to reach its bandwidth.
inline real ks_share_packs(const real* a, const real* b, int count, int lane) {
  const int packs = count / KS_PACKED, last = packs * KS_PACKED + lane;
  real sum = last < count ? a[last] * b[last] : (real)0;
#pragma unroll 1
  for (int first = 0; first < packs; first += 4 * KS_TEAM) {
    ks_pack own[4];
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) own[turn] = ((const ks_pack*)a)[min(first + turn * KS_TEAM + lane, packs - 1)];
#if KS_WARPS
    // Otherwise the compiler spreads those loads among the products.
    __syncwarp();
#endif
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) {
      const int i = first + turn * KS_TEAM + lane;
      sum += ks_pack_dot(own[turn], ((const ks_pack*)b)[min(i, packs - 1)]) * (i < packs ? (real)1 : (real)0);
    }
  }
  return sum;
}
#endif

// PoCL 5's compiler crashes if a row's branches are in a loop with barriers.
#if KS_TEAM > 1 && !KS_WARPS
#define KS_APART __attribute__((noinline))
#else
#define KS_APART
#endif

KS_APART inline real ks_share_row(ks_context c, ks_product r, int start, int lane) {
  const real *a = c.m + start, *x = c.m + r.x;
  if (r.column_stride == 1 && r.x_stride == 1) {
#if KS_TEAM > 1
    if ((start | r.x) % KS_PACKED == 0) return ks_share_packs(a, x, r.columns, lane);
#endif
    return ks_share(a, x, r.columns, lane);
  }
  real sum = 0;
#pragma unroll 8
  for (int i = lane; i < r.columns; i += KS_TEAM) sum += a[i * r.column_stride] * x[i * r.x_stride];
  return sum;
}

inline void ks_share_rows(ks_context c, ks_product r, int lane, real* scratch) {
  int bad = 0;
  for (int row = 0; row < r.rows; ++row) {
    const real sum = ks_total(ks_share_row(c, r, r.matrix + row * r.row_stride, lane), lane, scratch);
    if (lane == 0) c.m[r.target + row] = sum;
    bad |= ks_is_bad(sum);
  }
  ks_check(c, bad, r.blame);
}

inline void ks_add_column(ks_context c, ks_product r, int column, real x, int lane, real* sums) {
  const real* a = c.m + r.matrix + column * r.column_stride;
  if (KS_TEAM == 1 && r.row_stride == 1) {
    KS_EACH(r.rows) sums[k] += a[i] * x;
  } else {
    KS_EACH(r.rows) sums[k] += a[i * r.row_stride] * x;
  }
}

// The columns of silent neurons are not read.
inline void ks_share_columns(ks_context c, ks_product r, int lane) {
  real sums[KS_OWN];
  int bad = 0;
  KS_EACH(r.rows) sums[k] = 0;
#if KS_TEAM > 1 && KS_WARPS
  for (int first = 0; first < r.columns; first += 32) {
    const real own = first + lane < r.columns ? c.m[r.x + (first + lane) * r.x_stride] : (real)0;
    unsigned active = __ballot_sync(0xffffffffu, own != 0);
    while (active != 0) {
      // Four columns wait for memory together. Where fewer are left, the last is taken again, times 0.
      int column = 0;
#pragma unroll
      for (int turn = 0; turn < 4; ++turn) {
        column = active != 0 ? __ffs(active) - 1 : column;
        const real x = __shfl_sync(0xffffffffu, own, column);
        ks_add_column(c, r, first + column, active != 0 ? x : (real)0, lane, sums);
        active &= active - 1;
      }
    }
  }
#else
  for (int column = 0; column < r.columns; ++column) {
    const real x = c.m[r.x + column * r.x_stride];
    if (x != 0) ks_add_column(c, r, column, x, lane, sums);
  }
#endif
  KS_EACH(r.rows) c.m[r.target + i] = sums[k], bad |= ks_is_bad(sums[k]);
  ks_check(c, bad, r.blame);
}

inline void ks_work(ks_context c, ks_product r, int lane, real* scratch) {
  if (r.shares_rows) {
    ks_share_rows(c, r, lane, scratch);
  } else {
    ks_share_columns(c, r, lane);
  }
}

// The steps of a walk for the k nearest. A query wants what is no farther than the root of its `bound`.
#if KS_WARPS
#define KS_ANY(yes) __any_sync(~0u, yes)

inline real ks_warp_max(real value) {
#pragma unroll
  for (int apart = 16; apart > 0; apart /= 2) value = fmax(value, __shfl_xor_sync(~0u, value, apart));
  return value;
}

// A warp walks together, to the child that is nearest to its query with the greatest bound. Returns that child or -1,
// and drops those from `left` that are of no use to the queries in `around`.
inline int ks_choose_child(ks_space space, const real* node, unsigned* left, ks_box own, real bound, ks_box around) {
  const int lane = threadIdx.x % 32;
  const ks_box box = ks_child_box(node, lane, 1, false);
  const real greatest = ks_warp_max(bound);
  *left &= __ballot_sync(~0u, box.reach >= 0 && ks_gap(space, around, box) <= greatest);
  if (*left == 0) return -1;
  const int leader = __ffs(__ballot_sync(~0u, bound == greatest)) - 1;
  KS_AXES(axis) own.low[axis] = own.high[axis] = __shfl_sync(~0u, own.low[axis], leader);
  const real nearness = *left >> lane & 1 ? -KS_MIN(ks_gap(space, own, box), KS_LARGEST) : -INFINITY;
  return __ffs(__ballot_sync(~0u, nearness == ks_warp_max(nearness))) - 1;
}

// A bit for each particle of the leaf that the query wants.
inline unsigned ks_wanted_in(ks_space space, const real* leaf, ks_box own, real bound) {
  unsigned wanted = 0;
#pragma unroll
  for (int part = 0; part < 8; ++part) {
    real squared[4] = {0, 0, 0, 0};
    KS_AXES(axis) {
      const real4 four = ((const real4*)leaf)[axis * 8 + part];
      const real x[4] = {four.x, four.y, four.z, four.w};
      for (int k = 0; k < 4; ++k) {
        const real d = ks_apart(space, axis, own.low[axis], x[k]);
        squared[k] += d * d;
      }
    }
    for (int k = 0; k < 4; ++k) wanted |= (unsigned)(squared[k] <= bound) << (4 * part + k);
  }
  return wanted & __ballot_sync(~0u, leaf[3 * 32 + threadIdx.x % 32] >= 0);
}
#else
#define KS_ANY(yes) (yes)

// A thread walks by itself. On entering a node it measures the gaps to the children, and returns those that it wants.
inline unsigned ks_measure_children(ks_space space, const real* node, real* gaps, ks_box own, real bound) {
  real misses[32];
  for (int child = 0; child < 32; ++child) {
    const ks_box box = ks_child_box(node, child, 1, false);
    const real gap = gaps[child] = ks_gap(space, own, box);
    misses[child] = KS_MAX(KS_MIN(gap, KS_LARGEST) - bound, -box.reach);
  }
  return ks_signs(misses);
}

inline int ks_choose_child(const real* gaps, unsigned* left, real bound) {
  int best = -1;
  real least = bound;
  for (unsigned rest = *left; rest != 0; rest &= rest - 1) {
    const int child = __ffs(rest) - 1;
    const real gap = gaps[child];
    *left ^= (unsigned)(gap > bound) << child;
    best = (gap < least) | ((gap == least) & (best < 0)) ? child : best;
    least = KS_MIN(gap, least);
  }
  return best;
}

inline unsigned ks_wanted_in(ks_space space, const real* leaf, ks_box own, real bound) {
  real misses[32];
  for (int k = 0; k < 32; ++k) {
    real squared = 0;
    KS_AXES(axis) {
      const real d = ks_apart(space, axis, own.low[axis], leaf[axis * 32 + k]);
      squared += d * d;
    }
    misses[k] = KS_MAX(KS_MIN(squared, KS_LARGEST) - bound, -leaf[3 * 32 + k]);
  }
  return ks_signs(misses);
}
#endif

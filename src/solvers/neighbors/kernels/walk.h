// Finds the leaves that may have a neighbor for a box of queries. On a GPU a team of 32 threads walks together, each
// with one query, and one child of every node. On a CPU one thread does it, with loops that vectorize.
#if KS_WARPS
#define KS_SYNC() __syncwarp()
#elif KS_GPU
#define KS_SYNC() __syncthreads()
#else
#define KS_SYNC()
#endif

// A bit for each thread of the team.
inline unsigned ks_vote(bool yes, unsigned* urn) {
#if KS_WARPS
  return __ballot_sync(~0u, yes);
#elif KS_GPU
  ((unsigned char*)urn)[threadIdx.x] = yes;
  __syncthreads();
  unsigned votes = 0;
#pragma unroll
  for (int word = 0; word < 8; ++word) votes |= urn[word] * 0x10204080u >> 28 << 4 * word;
  __syncthreads();
  return votes;
#else
  return yes;
#endif
}

typedef struct {
  ks_cursor at;
  int top;
  ks_box box;
  // The queries lie far apart, so that much of their box is of no use to any of them.
  bool is_spread;
  // With KS_COUNTS, the particles of nodes that were not entered, because all of them are neighbors.
  int taken_whole;
} ks_walk;

inline void ks_enter(ks_walk* walk, ks_space space, ks_set set, unsigned* urn) {
  const real* node = ks_node_at(set, walk->at);
  const ks_box box = walk->box;
#if KS_GPU
  const ks_box child = ks_child_box(node, threadIdx.x % 32, (real)set.scale, KS_VARIED);
  const unsigned near = ks_vote(KS_SIGN_BIT(ks_least_miss(space, box, KS_QUERIES_VARIED, child, KS_VARIED)), urn);
  const unsigned whole = KS_COUNTS ? ks_vote(KS_SIGN_BIT(ks_greatest_miss(space, box, child)), urn) : 0;
#else
  real least[32], greatest[32];
  for (int k = 0; k < 32; ++k) {
    const ks_box child = ks_child_box(node, k, (real)set.scale, KS_VARIED);
    least[k] = ks_least_miss(space, box, KS_QUERIES_VARIED, child, KS_VARIED);
    greatest[k] = ks_greatest_miss(space, box, child);
  }
  const unsigned near = ks_signs(least), whole = KS_COUNTS ? ks_signs(greatest) : 0;
#endif
  walk->taken_whole += __popc(whole) << (5 * walk->at.level + 5);
  walk->at.left = box.reach < 0 ? 0 : near & ~whole;
}

inline ks_walk ks_start_walk(ks_box box, ks_space space, ks_set set, unsigned* urn) {
  ks_walk walk;
  walk.at = ks_root(set.count);
  walk.top = walk.at.level;
  walk.box = box;
  walk.is_spread = false;
  const real reach = KS_MAX(box.least_reach, KS_VARIED ? 0 : (real)set.scale);
  KS_AXES(axis) walk.is_spread |= box.high[axis] - box.low[axis] > 4 * reach;
  walk.taken_whole = 0;
  ks_enter(&walk, space, set, urn);
  return walk;
}

// The next leaf, or -1. `own` is this thread's query, and `stack` has KS_LEVELS places.
inline int ks_next_leaf(ks_walk* walk, unsigned* stack, ks_box own, ks_space space, ks_set set, unsigned* urn) {
  int leaf = -1;
  while (leaf < 0 && (walk->at.left != 0 || walk->at.level < walk->top)) {
    if (walk->at.left == 0) {
      walk->at = ks_up(walk->at, set.count);
      walk->at.left = stack[walk->at.level];
      continue;
    }
    const int child = __ffs(walk->at.left) - 1;
    walk->at.left &= walk->at.left - 1;
    if (KS_GPU && walk->is_spread) {
      const ks_box box = ks_child_box(ks_node_at(set, walk->at), child, (real)set.scale, KS_VARIED);
      if (ks_vote(own.reach >= 0 && KS_SIGN_BIT(ks_least_miss(space, own, false, box, KS_VARIED)), urn) == 0) continue;
    }
    if (walk->at.level == 0) {
      leaf = walk->at.node * 32 + child;
    } else {
      stack[walk->at.level] = walk->at.left;
      walk->at = ks_down(walk->at, set.count, child);
      ks_enter(walk, space, set, urn);
    }
  }
  return leaf;
}

// Candidates are the particles in reach of a leaf's box. They gather in a small store, and each query of the leaf then
// tests them in batches of 32. A batch gives a mask of the neighbors, with KS_BIT(k) for its k-th candidate.
#if KS_GPU
typedef struct __align__(16) {
  real x[3];
  real bound;
} ks_candidate;

typedef struct {
  ks_candidate candidates[KS_ROOM];
  int places[KS_ROOM];
} ks_store;

#define KS_COORDINATE(store, slot, axis) (store)->candidates[slot].x[axis]
#define KS_BOUND(store, slot) (store)->candidates[slot].bound
#define KS_BIT(k) (0x80000000u >> (k))
#define KS_FIRST(mask) __clz(mask)
#define KS_DROP(mask, k) ((mask) ^= KS_BIT(k))
#else
typedef struct {
  real x[KS_DIM][KS_ROOM];
  real bounds[KS_VARIED ? KS_ROOM : 1];
  int places[KS_ROOM];
  int hits[KS_ROOM + 8];
} ks_store;

#define KS_COORDINATE(store, slot, axis) (store)->x[axis][slot]
#define KS_BOUND(store, slot) (store)->bounds[KS_VARIED ? (slot) : 0]
#define KS_BIT(k) (1u << (k))
#define KS_FIRST(mask) __builtin_ctz(mask)
#define KS_DROP(mask, k) ((mask) &= (mask) - 1)
#endif

typedef struct {
  int place;
  ks_box box;
  real bound, doubt;
} ks_query;

inline ks_query ks_query_at(ks_space space, ks_set queries, int place, ks_set set) {
  ks_query query;
  query.place = place;
  query.box = ks_point_box(queries.leaves + (long long)(place >> 5) * KS_LEAF, place & 31, (real)queries.scale);
  const real reach = KS_MAX(query.box.reach, KS_VARIED ? 0 : (real)set.scale);
  query.bound = ks_bound(space, reach);
  query.doubt = ks_doubt(space, reach);
  return query;
}

// Adds a leaf's candidates to the `used` that are there, and returns how many that makes.
inline int ks_gather(ks_store* store, int used, int leaf, ks_box box, ks_space space, ks_set set, unsigned* urn) {
  const real* from = set.leaves + (long long)leaf * KS_LEAF;
#if KS_GPU
  const int lane = threadIdx.x % 32;
  const ks_box point = ks_point_box(from, lane, (real)set.scale);
  const bool is_near = KS_SIGN_BIT(ks_least_miss(space, box, KS_QUERIES_VARIED, point, false));
  const unsigned near = ks_vote(is_near, urn);
  if (is_near) {
    const int slot = used + __popc(near & ((1u << lane) - 1));
    ks_candidate candidate = {{0, 0, 0}, KS_VARIED ? ks_bound(space, point.reach) : 0};
    KS_AXES(axis) candidate.x[axis] = point.low[axis];
    store->candidates[slot] = candidate;
    store->places[slot] = leaf * 32 + lane;
  }
  return used + __popc(near);
#else
  for (int k = 0; !KS_COUNTS && k < 32; k += 16) KS_FETCH(set.order + leaf * 32 + k, 0);
  real misses[32];
  for (int k = 0; k < 32; ++k)
    misses[k] = ks_least_miss(space, box, KS_QUERIES_VARIED, ks_point_box(from, k, (real)set.scale), false);
  for (unsigned near = ks_signs(misses); near != 0; near &= near - 1, ++used) {
    const int k = KS_FIRST(near);
    KS_AXES(axis) store->x[axis][used] = from[axis * 32 + k];
    if (KS_VARIED) store->bounds[used] = ks_bound(space, (real)set.scale * from[3 * 32 + k]);
    store->places[used] = leaf * 32 + k;
  }
  return used;
#endif
}

// Fills the last batch up, so that all that it reads is defined.
inline void ks_pad(ks_store* store, int used) {
#if KS_GPU
  const int slot = used + threadIdx.x % 32;
  if (slot < (used + 31) / 32 * 32) {
#else
  for (int slot = used; slot % 32 != 0; ++slot) {
#endif
    KS_AXES(axis) KS_COORDINATE(store, slot, axis) = 0;
    KS_BOUND(store, slot) = 0;
  }
  KS_SYNC();
}

// By how much a candidate's squared distance is above its bound. `margin` is negative if that leaves a doubt.
inline real ks_excess(const ks_store* store, int slot, ks_query query, ks_space space, real* margin) {
  const real bound = KS_VARIED ? KS_MAX(query.bound, KS_BOUND(store, slot)) : query.bound;
  real excess = -bound;
  KS_AXES(axis) {
    const real d = ks_apart(space, axis, query.box.low[axis], KS_COORDINATE(store, slot, axis));
    excess += d * d;
  }
  *margin = fabs(excess) - bound * query.doubt;
  return excess;
}

// The query's neighbors among the candidates from `first` on.
inline unsigned ks_test_batch(const ks_store* store, int first, int used, ks_query query, ks_space space,
                              ks_set queries, ks_set set) {
  unsigned mask = 0;
  real margin;
#if KS_GPU
  real least = KS_LARGEST;
#pragma unroll
  for (int k = 0; k < 32; ++k) {
    const real excess = ks_excess(store, first + k, query, space, &margin);
    mask = mask << 1 | KS_SIGN_BIT(excess);
    least = fmin(least, KS_VARIED ? margin : fabs(excess));
  }
  const bool has_doubt = least < (KS_VARIED ? 0 : query.bound * query.doubt);
  if (used - first < 32) mask &= ~(~0u >> (used - first));
  if (query.box.reach < 0) mask = 0;
#else
  real excesses[32], margins[32];
  for (int k = 0; k < 32; ++k) excesses[k] = ks_excess(store, first + k, query, space, &margins[k]);
  mask = ks_signs(excesses);
  const bool has_doubt = ks_signs(margins) != 0;
  if (used - first < 32) mask &= (1u << (used - first)) - 1;
#endif
  for (unsigned rest = has_doubt ? mask : 0; rest != 0;) {
    const int k = KS_FIRST(rest);
    KS_DROP(rest, k);
    ks_excess(store, first + k, query, space, &margin);
    if (margin < 0 && !ks_exactly_meet(space, queries, query.place, set, store->places[first + k])) mask ^= KS_BIT(k);
  }
  return mask;
}

// On a CPU: gathers anew until the store is full, and returns whether the walk may have more.
inline bool ks_refill(ks_store* store, int* used, ks_walk* walk, unsigned* stack, ks_space space, ks_set set,
                      unsigned* urn) {
  int leaf = 0;
  for (*used = 0; *used <= KS_ROOM - 32;) {
    leaf = ks_next_leaf(walk, stack, walk->box, space, set, urn);
    if (leaf < 0) break;
    *used = ks_gather(store, *used, leaf, walk->box, space, set, urn);
  }
  ks_pad(store, *used);
  return leaf >= 0;
}

// On a CPU: lists the slots of the query's neighbors in `hits`, and returns how many there are. Bits are taken eight at
// a time, there or not, since a branch for each would be mispredicted.
inline int ks_find_neighbors(ks_store* store, int used, ks_query query, ks_space space, ks_set queries, ks_set set) {
  unsigned masks[KS_ROOM / 32];
  int firsts[KS_ROOM / 32], batches = 0, count = 0;
  for (int first = 0; first < used; first += 32) {
    const unsigned mask = ks_test_batch(store, first, used, query, space, queries, set);
    masks[batches] = mask, firsts[batches] = first;
    batches += !KS_COUNTS && mask != 0;
    if (KS_COUNTS) count += __popc(mask);
  }
  for (int batch = 0; batch < batches; ++batch) {
    unsigned mask = masks[batch];
    int at = count;
    count += __popc(mask);
    do {
      for (int k = 0; k < 8; ++k, mask &= mask - 1) store->hits[at++] = firsts[batch] + KS_FIRST(mask | 1u << 31);
    } while (at < count);
  }
  return count;
}

// A set of particles lies along a space-filling curve, in leaves of 32. A leaf is four rows of 32 numbers: x, y, z and
// the size w, which times the set's scale is the particle's reach, and is negative where there is no particle. Above
// the leaves stands a tree in which a node has 32 children. A node is 14 such rows, with a column for each child:
// its least and greatest x, y and z, its greatest and least w, and the corners of its zone, the box around all that its
// particles reach. Zones are there only if the reach varies. Level 0 holds the boxes of the leaves.
#define KS_LEAF 128
#define KS_NODE 448
#define KS_LEVELS 6
#define KS_AXES(axis) _Pragma("unroll") for (int axis = 0; axis < KS_DIM; ++axis)

typedef struct {
  int count;
  const real* leaves;
  const real* nodes;
  const real* given;  // The leaves before they were wrapped into a periodic box.
  const int* order;   // The caller's number for each place.
  ks_exact scale;
} ks_set;

typedef struct {
  real low[3], high[3];
  real reach, least_reach;
  real zone_low[3], zone_high[3];
} ks_box;

// How many nodes a level has.
inline int ks_nodes_in(int count, int level) { return (int)((long long)(count - 1) >> (5 * level + 10)) + 1; }

// The image between 0 and the period, unless that is 0.
inline real ks_wrapped(ks_exact x, ks_exact period) {
  if (period > 0 && (x < 0 || x >= period)) {
    if (fabs(x) >= period) x = fmod(x, period);
    if (x < 0) x += period;
  }
  return (real)x;
}

// Row `row` of the particle at `place`.
inline long long ks_in_leaves(int place, int row) {
  return (long long)(place >> 5) * KS_LEAF + row * 32 + (place & 31);
}

inline ks_box ks_child_box(const real* node, int child, real scale, bool has_zones) {
  ks_box box;
  KS_AXES(axis) box.low[axis] = node[axis * 32 + child], box.high[axis] = node[(3 + axis) * 32 + child];
  box.reach = scale * node[6 * 32 + child];
  box.least_reach = scale * node[7 * 32 + child];
  KS_AXES(axis) {
    box.zone_low[axis] = has_zones ? node[(8 + axis) * 32 + child] : -KS_LARGEST;
    box.zone_high[axis] = has_zones ? node[(11 + axis) * 32 + child] : KS_LARGEST;
  }
  return box;
}

inline ks_box ks_leaf_box(ks_set set, int leaf, bool has_zones) {
  return ks_child_box(set.nodes + (long long)(leaf / 32) * KS_NODE, leaf % 32, (real)set.scale, has_zones);
}

inline ks_box ks_point_box(const real* leaf, int lane, real scale) {
  ks_box box;
  KS_AXES(axis) {
    box.low[axis] = box.high[axis] = leaf[axis * 32 + lane];
    box.zone_low[axis] = -KS_LARGEST, box.zone_high[axis] = KS_LARGEST;
  }
  box.reach = box.least_reach = scale * leaf[3 * 32 + lane];
  return box;
}

// Where a walk through the tree stands.
typedef struct {
  int level, start, node;  // `start` is the level's first node.
  unsigned left;           // The children that are still to be visited.
} ks_cursor;

inline ks_cursor ks_root(int count) {
  ks_cursor at = {0, 0, 0, 0};
  for (; ks_nodes_in(count, at.level) > 1; ++at.level) at.start += ks_nodes_in(count, at.level);
  return at;
}

inline ks_cursor ks_down(ks_cursor at, int count, int child) {
  --at.level;
  at.start -= ks_nodes_in(count, at.level);
  at.node = at.node * 32 + child;
  return at;
}

inline ks_cursor ks_up(ks_cursor at, int count) {
  at.start += ks_nodes_in(count, at.level);
  ++at.level;
  at.node >>= 5;
  return at;
}

inline const real* ks_node_at(ks_set set, ks_cursor at) {
  return set.nodes + (long long)(at.start + at.node) * KS_NODE;
}

// Distances are first worked out in the points' own type, and compared with a bound that is a little too large. Only
// where that leaves a doubt does the formula in `ks_exact` decide, so the answer is that of the formula alone.
typedef struct {
  ks_exact exact_period[3];  // 0 for an open axis.
  real period[3];            // There the greatest number.
  real slack;                // What wrapping, and the formula's rounding, can add to a distance.
} ks_space;

// A CPU has no vector form of fmin and fmax.
#if KS_GPU
#define KS_MIN(a, b) fmin((real)(a), (real)(b))
#define KS_MAX(a, b) fmax((real)(a), (real)(b))
#define KS_POSITIVE(x) KS_MAX(x, 0)
#else
#define KS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KS_POSITIVE(x) KS_MAX(x, KS_SMALLEST)
#endif

inline ks_space ks_make_space(ks_exact x, ks_exact y, ks_exact z) {
  ks_space space = {{x, y, z}, {0, 0, 0}, 0};
  KS_AXES(axis) {
    const real period = (real)space.exact_period[axis];
    space.period[axis] = period > 0 ? period : KS_LARGEST;
    const real share = 6 * KS_EPSILON + (real)(4 * KS_MOST_PERIODS * KS_EXACT_EPSILON);
    if (KS_PERIODIC) space.slack = KS_MAX(space.slack, share * period);
  }
  return space;
}

// No squared distance below reach^2 comes out above this.
inline real ks_bound(ks_space space, real reach) {
  if (KS_PERIODIC) reach += space.slack;
  return reach * reach * (1 + 8 * KS_EPSILON);
}

// A squared distance that is this share of its bound below it is surely in reach, if that is `reach` or more.
inline real ks_doubt(ks_space space, real reach) {
  return 24 * KS_EPSILON + (KS_PERIODIC ? 4 * space.slack / KS_MAX(reach, 2 * space.slack) : 0);
}

// The distance along one axis, perhaps with a sign.
inline real ks_apart(ks_space space, int axis, real a, real b) {
  if (!KS_PERIODIC) return a - b;
  const real straight = fabs(a - b), around = space.period[axis] - straight;
  return KS_MIN(straight, around);
}

// a - b, for the nearest image of b.
inline real ks_offset(ks_space space, int axis, real a, real b) {
  const real d = a - b, period = space.period[axis];
  return KS_PERIODIC && 2 * fabs(d) > period ? d - copysign(period, d) : d;
}

// The least squared distance between two boxes.
inline real ks_gap(ks_space space, ks_box a, ks_box b) {
  real sum = 0;
  KS_AXES(axis) {
    real gap = KS_MAX(a.low[axis] - b.high[axis], b.low[axis] - a.high[axis]);
    const real around = space.period[axis] - KS_MAX(a.high[axis] - b.low[axis], b.high[axis] - a.low[axis]);
    if (KS_PERIODIC) gap = KS_MIN(gap, around);
    gap = KS_POSITIVE(gap);
    sum += gap * gap;
  }
  return sum;
}

// Negative if `box` touches the zone of `owner`.
inline real ks_beyond_zone(ks_space space, ks_box box, ks_box owner) {
  real most = -1;
  KS_AXES(axis) {
    real gap = KS_MAX(box.low[axis] - owner.zone_high[axis], owner.zone_low[axis] - box.high[axis]);
    const real span = KS_MAX(box.high[axis] - owner.zone_low[axis], owner.zone_high[axis] - box.low[axis]);
    if (KS_PERIODIC) gap = KS_MIN(gap, space.period[axis] - span);
    most = KS_MAX(most, gap);
  }
  return most - (KS_SMALLEST + 2 * space.slack);
}

// Negative if a particle of `other` may be in reach of one in `box`. The flags say whose zone to look at.
inline real ks_least_miss(ks_space space, ks_box box, bool has_zone, ks_box other, bool other_has_zone) {
  const real gap = ks_gap(space, box, other);
  real excess = gap - ks_bound(space, KS_MAX(box.reach, other.reach));
  if (has_zone || other_has_zone) {
    real reaching = gap - ks_bound(space, box.reach), reached = gap - ks_bound(space, other.reach);
    const real outside = ks_beyond_zone(space, other, box), other_outside = ks_beyond_zone(space, box, other);
    if (has_zone) reaching = KS_MAX(reaching, outside);
    if (other_has_zone) reached = KS_MAX(reached, other_outside);
    excess = KS_MIN(reaching, reached);
  }
  return KS_MAX(excess, -other.reach);
}

// Negative if `full` lacks no particle, and each of them surely is in reach of all in `box`.
inline real ks_greatest_miss(ks_space space, ks_box box, ks_box full) {
  real sum = 0;
  KS_AXES(axis) {
    real span = KS_MAX(box.high[axis] - full.low[axis], full.high[axis] - box.low[axis]);
    if (KS_PERIODIC) span = KS_MIN(span, space.period[axis] / 2);
    sum += span * span;
  }
  const real reach = KS_MAX(box.least_reach, full.least_reach) - space.slack;
  const real excess = sum - reach * fabs(reach) * (1 - 8 * KS_EPSILON);
  return KS_MAX(excess, -full.least_reach);
}

// The formula: each operation is rounded, in this order.
inline ks_exact ks_exact_distance(ks_space space, ks_set queries, int query, ks_set set, int place) {
  ks_exact sum = 0;
  KS_AXES(axis) {
    ks_exact d = (ks_exact)queries.given[ks_in_leaves(query, axis)] - (ks_exact)set.given[ks_in_leaves(place, axis)];
    const ks_exact period = space.exact_period[axis];
    if (KS_PERIODIC && period > 0) d = KS_PLUS(d, -KS_TIMES(period, rint(d / period)));
    sum = KS_PLUS(sum, KS_TIMES(d, d));
  }
  return sum;
}

inline bool ks_exactly_meet(ks_space space, ks_set queries, int query, ks_set set, int place) {
  const ks_exact reach =
      fmax(queries.scale * queries.leaves[ks_in_leaves(query, 3)], set.scale * set.leaves[ks_in_leaves(place, 3)]);
  return ks_exact_distance(space, queries, query, set, place) < reach * reach;
}

// No particle of `box` is nearer to the point than this, by the formula.
inline ks_exact ks_exact_gap(ks_box point, ks_box box) {
  ks_exact sum = 0;
  KS_AXES(axis) {
    const ks_exact x = point.low[axis], gap = fmax(fmax(box.low[axis] - x, x - box.high[axis]), (ks_exact)0);
    sum = KS_PLUS(sum, KS_TIMES(gap, gap));
  }
  return KS_PERIODIC ? 0 : sum;
}

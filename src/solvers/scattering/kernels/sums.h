// Sums of F and F^2 over the mesh, for KS_LANES vectors q at a time: one or two on a GPU, a register's worth on a CPU.

// g++ vectorizes a loop only if it has not unrolled it first.
#if KS_BLOCK > 1
#define KS_EACH_LANE _Pragma("unroll") for (int lane = 0; lane < KS_LANES; ++lane)
#else
#define KS_EACH_LANE _Pragma("unroll 1") for (int lane = 0; lane < KS_LANES; ++lane)
#endif

typedef struct {
  real a[KS_LANES];
  real b[KS_LANES];
  real c[KS_LANES];
  real slds[KS_SLDS + 1][KS_LANES];
  real f1[KS_LANES];
  real f2[KS_LANES];
} ks_lanes;

inline void ks_evaluate(Parameters p, const ks_lanes* at, int lane, real* f1, real* f2) {
#if KS_SLDS > 0
#define KS_REPLACE(index, field) p.field = at->slds[index][lane];
  KS_EACH_SLD(KS_REPLACE)
  KS_PREPARE(&p);
#endif
  KS_EVALUATE(p, at->a[lane], at->b[lane], at->c[lane], f1, f2);
}

// Sets f1 and f2 to their weighted sums over a run of the mesh.
//
// A prism's amplitude is that of its section times that of its length, so the sum over lengths is a factor that all
// sections share. A cutoff leaves each section the heaviest few lengths; since the sections' weights mostly rise along
// the walk, that factor only has to grow.
inline void ks_sum_sizes(ks_lanes* at, const int* set, const real* numbers, ks_share share, real jitter, real cutoff) {
  Parameters p = ks_parameters_from(numbers);
  KS_EACH_LANE at->f1[lane] = at->f2[lane] = 0.0;
#ifdef KS_LENGTH
  const real* lengths = numbers + set[ks_length_table + 1];
  real along1[KS_LANES], along2[KS_LANES];
  KS_EACH_LANE along1[lane] = along2[lane] = 0.0;
  real lightest = 1.0, next = lengths[1];
  int taken = 0;
#endif
  ks_walk walk = ks_start_walk(&p, set, numbers, share.first);
  for (int point = share.first; point < share.last; ++point) {
    const real weight = jitter * ks_step(&walk, &p, set, numbers);
    if (!(weight > cutoff)) continue;
#ifdef KS_LENGTH
    if (!(weight * lightest > cutoff)) {
      KS_EACH_LANE along1[lane] = along2[lane] = 0.0;
      taken = 0, lightest = 1.0, next = lengths[1];
    }
    while (weight * next > cutoff) {
      const real length = lengths[2 * taken];
      KS_EACH_LANE {
        const real slab = ks_slab(at->c[lane], length);
        along1[lane] += next * slab;
        along2[lane] += next * slab * slab;
      }
      lightest = next;
      next = ++taken < set[ks_length_table] ? lengths[2 * taken + 1] : 0.0;
    }
    if (taken == 0) continue;
#endif
    KS_PREPARE(&p);
    if (!KS_IS_VALID(p)) continue;
    KS_EACH_LANE {
      real f1 = 0.0, f2;
      ks_evaluate(p, at, lane, &f1, &f2);
#ifdef KS_LENGTH
      f1 *= along1[lane], f2 *= along2[lane];
#endif
      at->f1[lane] += weight * f1;
      at->f2[lane] += weight * f2;
    }
  }
}

#if KS_AVERAGES
// The average over all orientations at one q, with the lanes on different latitudes. F^2 has a limited degree on the
// sphere, so Gauss-Legendre nodes in the cosine and even steps in the longitude integrate it to rounding error.
inline void ks_add_average(real* f1, real* f2, real q, const int* set, const real* numbers, const real* nodes,
                           real cutoff, int slice, int slices) {
  int count = KS_SMALLEST_RULE;
  for (const real degree = KS_DEGREE(q * numbers[ks_diameter], KS_DOUBLE); 4 * count <= degree;) {
    nodes += 3 * count;
    count = ks_next_rule(count, KS_SMALLEST_RULE);
  }
  const int groups = count / KS_LANES;
  const int longitudes = KS_AXES < 3 ? 1 : (int)(KS_DEGREE(q * numbers[ks_width], KS_DOUBLE) / KS_SECTORS) + 1;
  const ks_share share = ks_share_of(slice, slices, groups * longitudes, set[ks_mesh_points]);
  real sums1[KS_LANES], sums2[KS_LANES];
  KS_EACH_LANE sums1[lane] = sums2[lane] = 0.0;
  for (int direction = share.direction; direction < groups * longitudes; direction += share.stride) {
    const int longitude = KS_AXES < 3 ? 0 : direction / groups;
    const real* node = nodes + (direction - longitude * groups) * KS_LANES;
    ks_lanes at;
#if KS_AXES < 3
    KS_EACH_LANE at.a[lane] = q * node[count + lane], at.c[lane] = q * node[lane];
#else
    const real angle = (longitude + 0.5) * (2.0 * M_PI / KS_SECTORS) / longitudes;
    const real east = q * ks_cosine(angle), north = q * ks_sine(angle);
    const int pole = set[ks_pole];
    KS_EACH_LANE {
      const real u = east * node[count + lane], v = north * node[count + lane], w = q * node[lane];
      at.a[lane] = pole == 0 ? w : u;
      at.b[lane] = pole == 1 ? w : v;
      at.c[lane] = pole == 0 ? u : pole == 1 ? v : w;
    }
#endif
    ks_sum_sizes(&at, set, numbers, share, 1.0, cutoff);
    KS_EACH_LANE {
      sums1[lane] += node[2 * count + lane] * at.f1[lane];
      sums2[lane] += node[2 * count + lane] * at.f2[lane];
    }
  }
  real sum1 = 0.0, sum2 = 0.0;
  KS_EACH_LANE sum1 += sums1[lane], sum2 += sums2[lane];
  *f1 = sum1 / longitudes;
  *f2 = sum2 / longitudes;
}
#else
inline void ks_turn(real* u, real* v, real cosine, real sine) {
  const real turned = cosine * *u + sine * *v;
  *v = cosine * *v - sine * *u;
  *u = turned;
}

// q in the particle's frame.
inline void ks_aim(ks_lanes* at, const real* qx, const real* qy, const real* view, ks_jitter jitter) {
  KS_EACH_LANE {
    const real x = qx[lane], y = qy[lane];
#if KS_ANGLES > 0
    real a = view[0] * x + view[1] * y, b = view[2] * x + view[3] * y, c = view[4] * x + view[5] * y;
    ks_turn(&b, &c, jitter.cosines[1], jitter.sines[1]);
    ks_turn(&c, &a, jitter.cosines[0], jitter.sines[0]);
#if KS_ANGLES == 3
    ks_turn(&a, &b, jitter.cosines[2], jitter.sines[2]);
#else
    a = sqrt(a * a + b * b);
#endif
    at->a[lane] = a, at->b[lane] = b, at->c[lane] = c;
#else
    at->a[lane] = KS_AXES == 1 && KS_TWO_D ? sqrt(x * x + y * y) : x;
    at->b[lane] = y;
#endif
  }
}

// What a neutron in one spin state sees: the nuclear density, and one component of the moment across q.
inline void ks_magnetize(ks_lanes* at, const real* qx, const real* qy, const real* numbers, const real* state) {
#if KS_SLDS > 0
  const Parameters p = ks_parameters_from(numbers);
  const real* moments = numbers + ks_values + KS_VALUES;
  KS_EACH_LANE {
    const real x = qx[lane], y = qy[lane], along = ks_over(state[2] * x + state[3] * y, x * x + y * y + 1e-30);
    const real u = state[2] - along * x, v = state[3] - along * y;
#define KS_SEEN(index, field) \
  at->slds[index][lane] =     \
      state[1] * p.field + u * moments[3 * index] + v * moments[3 * index + 1] + state[4] * moments[3 * index + 2];
    KS_EACH_SLD(KS_SEEN)
  }
#endif
}

// The sums over jitter and spin states, with the lanes at different q.
inline void ks_add_points(real* f1, real* f2, const real* qx, const real* qy, const int* set, const real* numbers,
                          real cutoff, int slice, int slices) {
  const int directions = ks_jitter_count(set);
  const ks_share share = ks_share_of(slice, slices, directions, set[ks_mesh_points]);
  for (int spin = 0; spin < (KS_SLDS > 0 ? set[ks_spin_table] : 1); ++spin) {
    const real* state = numbers + set[ks_spin_table + 1] + 5 * spin;
    const real weight = KS_SLDS > 0 ? state[0] : 1.0;
    ks_lanes at;
    ks_magnetize(&at, qx, qy, numbers, state);
    for (int direction = share.direction; direction < directions; direction += share.stride) {
      const ks_jitter jitter = ks_jitter_at(set, numbers, direction);
      ks_aim(&at, qx, qy, numbers + ks_view, jitter);
      ks_sum_sizes(&at, set, numbers, share, jitter.weight, cutoff);
      KS_EACH_LANE f1[lane] += weight * at.f1[lane], f2[lane] += weight * at.f2[lane];
    }
  }
}
#endif

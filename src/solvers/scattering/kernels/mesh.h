// Walks over a set's mesh of sizes and its jitter, which exist only as a table for each parameter.

typedef struct {
  int row;
  int column;
  real row_weight;
} ks_walk;

inline Parameters ks_parameters_from(const real* numbers) {
  Parameters p;
#define KS_LOAD(index, field) p.field = numbers[ks_values + index];
  KS_EACH_VALUE(KS_LOAD)
  return p;
}

// Gives all sizes but the inner one their values in `row`, and returns their weight.
inline real ks_enter_row(Parameters* p, const int* set, const real* numbers, unsigned row) {
  real weight = 1.0;
#define KS_DIGIT(index, field)                                                             \
  if (set[ks_size_tables + 2 * index] > 0) {                                               \
    const unsigned count = set[ks_size_tables + 2 * index], rest = row / count;            \
    const int entry = set[ks_size_tables + 2 * index + 1] + 2 * (int)(row - rest * count); \
    p->field = numbers[entry];                                                             \
    weight *= numbers[entry + 1];                                                          \
    row = rest;                                                                            \
  }
  KS_EACH_SIZE(KS_DIGIT)
  return weight;
}

inline ks_walk ks_start_walk(Parameters* p, const int* set, const real* numbers, int first) {
  ks_walk walk;
  walk.row = first / set[ks_inner_table];
  walk.column = first - walk.row * set[ks_inner_table];
  walk.row_weight = ks_enter_row(p, set, numbers, walk.row);
  return walk;
}

// Gives the sizes their next values, and returns their weight.
inline real ks_step(ks_walk* walk, Parameters* p, const int* set, const real* numbers) {
  if (walk->column == set[ks_inner_table]) {
    walk->column = 0;
    walk->row_weight = ks_enter_row(p, set, numbers, ++walk->row);
  }
  const int entry = set[ks_inner_table + 1] + 2 * walk->column++, inner = set[ks_inner_size];
  const real value = numbers[entry];
#define KS_CHOOSE(index, field) p->field = inner == index ? value : p->field;
  KS_EACH_SIZE(KS_CHOOSE)
  return walk->row_weight * numbers[entry + 1];
}

typedef struct {
  real cosines[3];
  real sines[3];
  real weight;
} ks_jitter;

inline int ks_jitter_count(const int* set) {
  return KS_ANGLES > 0 ? set[ks_jitter_tables] * set[ks_jitter_tables + 2] * set[ks_jitter_tables + 4] : 1;
}

inline ks_jitter ks_jitter_at(const int* set, const real* numbers, unsigned index) {
  ks_jitter jitter;
  jitter.weight = 1.0;
#pragma unroll
  for (int angle = 0; angle < KS_ANGLES; ++angle) {
    const unsigned count = set[ks_jitter_tables + 2 * angle], rest = angle + 1 < KS_ANGLES ? index / count : 0;
    const int entry = set[ks_jitter_tables + 2 * angle + 1] + 3 * (int)(index - rest * count);
    jitter.cosines[angle] = numbers[entry];
    jitter.sines[angle] = numbers[entry + 1];
    jitter.weight *= numbers[entry + 2];
    index = rest;
  }
  return jitter;
}

// One thread's share of the directions and of the mesh: every `stride`th of the former, and a run of the latter.
typedef struct {
  int direction;
  int stride;
  int first;
  int last;
} ks_share;

inline ks_share ks_share_of(int slice, int slices, int directions, int points) {
  ks_share share;
  share.stride = min(slices, directions);
  const int runs = slices / share.stride, run = slice / share.stride, span = (points + runs - 1) / runs;
  share.first = run < runs ? min(run * span, points) : points;
  share.last = min(share.first + span, points);
  share.direction = share.first < share.last ? slice - run * share.stride : directions;
  return share;
}

// Adds up what does not depend on q. It multiplies the weights in the order of the sums at each q, so that both keep
// the same points.
inline void ks_add_totals(real* totals, const int* set, const real* numbers, real cutoff, int slice, int slices) {
  Parameters p = ks_parameters_from(numbers);
  const int directions = ks_jitter_count(set);
  const ks_share share = ks_share_of(slice, slices, directions, set[ks_mesh_points]);
  for (int direction = share.direction; direction < directions; direction += share.stride) {
    const real jitter = ks_jitter_at(set, numbers, direction).weight;
    ks_walk walk = ks_start_walk(&p, set, numbers, share.first);
    for (int point = share.first; point < share.last; ++point) {
      const real across = jitter * ks_step(&walk, &p, set, numbers);
      real sums[ks_totals] = {0.0, 0.0, 0.0, 0.0};
#ifdef KS_LENGTH
      for (int k = 0; k < set[ks_length_table]; ++k) {
        p.KS_LENGTH = numbers[set[ks_length_table + 1] + 2 * k];
        const real weight = across * numbers[set[ks_length_table + 1] + 2 * k + 1];
#else
      for (int k = 0; k < 1; ++k) {
        const real weight = across;
#endif
        if (!(weight > cutoff)) break;
        KS_PREPARE(&p);
        if (!KS_IS_VALID(p)) continue;
        const real outer = KS_VOLUME(p);
        sums[ks_total_weight] += weight;
        sums[ks_total_volume] += weight * outer;
        sums[ks_total_wall] += weight * KS_WALL_VOLUME(p, outer);
        if (set[ks_radius_mode] > 0) sums[ks_total_radius] += weight * KS_RADIUS(p, set[ks_radius_mode]);
      }
#pragma unroll
      for (int k = 0; k < ks_totals; ++k) totals[k] += sums[k];
    }
  }
}

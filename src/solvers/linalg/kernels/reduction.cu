// A symmetric matrix becomes tridiagonal by reflections I - v v', whose v have a squared length of 2 or 0. One of them
// takes v w' + w v' from the matrix. That is put off to the next step, whose product p = A v reads the matrix anyway.
// Row k + 1 of `reflections` is the v of step k, and all rows start as zeros, as do p and w.

// Finishes row k, and finds the reflection that leaves it one entry beside the diagonal.
__device__ __forceinline__ void ks_choose_reflection(const real* a, real* reflections, const real* p, real* w,
                                                     real* diagonal, real* beside, int k, int n, int pitch,
                                                     real* scratch) {
  const real* row = a + (long long)k * pitch;
  const real* v = reflections + (long long)k * pitch;
  real* next = reflections + (long long)(k + 1) * pitch;
  real sum[1] = {0};
#pragma unroll 4
  for (int j = k + KS_LANE; j < n; j += KS_TEAM) sum[0] += v[j] * p[j];
  ks_team_sums(sum, 1, scratch);
  const real overlap = sum[0] / 2, own_v = v[k], own_w = p[k] - overlap * own_v;
  const real corner = k + 1 < n ? row[k + 1] - own_v * (p[k + 1] - overlap * v[k + 1]) - own_w * v[k + 1] : 0;
  sum[0] = 0;
#pragma unroll 4
  for (int j = k + 1 + KS_LANE; j < n; j += KS_TEAM) {
    const real each_w = p[j] - overlap * v[j], entry = row[j] - own_v * each_w - own_w * v[j];
    w[j] = each_w, next[j] = entry;
    sum[0] += j > k + 1 ? entry * entry : 0;
  }
  ks_team_sums(sum, 1, scratch);
  const bool reflects = sum[0] > KS_FLOOR;
  const real left = reflects ? -copysign(sqrt(corner * corner + sum[0]), corner) : corner;
  const real head = corner - left, scale = reflects ? 1 / sqrt(-left * head) : 0;
#pragma unroll 4
  for (int j = k + 1 + KS_LANE; j < n; j += KS_TEAM) next[j] = scale * (j > k + 1 ? next[j] : head);
  if (KS_LANE == 0) diagonal[k] = row[k] - 2 * own_v * own_w, beside[k] = left;
}

// Of the rows below k, a team takes those that leave `part` when divided by `parts`. Lanes may begin in columns that
// are done, where the reflections are 0.
__device__ __forceinline__ void ks_update_rows(real* a, const real* reflections, real* p, const real* w, int k, int n,
                                               int pitch, int part, int parts, real* scratch) {
  const real* v = reflections + (long long)k * pitch;
  const real* next = v + pitch;
  for (int i = part + (k + parts - part) / parts * parts; i < n; i += parts) {
    real* row = a + (long long)i * pitch;
    const real own_v = v[i], own_w = w[i];
    reals products = ks_all(0);
#pragma unroll 4
    for (int j = (k + 1) / KS_ALIGNMENT * KS_ALIGNMENT + KS_LANE * KS_WIDTH; j < n; j += KS_TEAM * KS_WIDTH) {
      const reals entries = *(reals*)(row + j) - own_v * *(const reals*)(w + j) - own_w * *(const reals*)(v + j);
      *(reals*)(row + j) = entries;
      products += entries * *(const reals*)(next + j);
    }
    real sum[1] = {ks_lane_sum(products)};
    ks_team_sums(sum, 1, scratch);
    if (KS_LANE == 0) p[i] = sum[0];
  }
}

#define KS_REDUCTION                                                                                                \
  real *__restrict__ a, real *__restrict__ reflections, real *__restrict__ p, real *__restrict__ w, real *diagonal, \
      real *beside, int n, int pitch, int reflection_rows, int length
#define KS_TAKE_MATRIX(index)                                               \
  KS_TEAM_MEMORY real scratch[KS_TEAM_SCRATCH(1)];                          \
  const long long matrix = index;                                           \
  a += matrix * n * pitch, reflections += matrix * reflection_rows * pitch; \
  p += matrix * pitch, w += matrix * pitch, diagonal += matrix * length, beside += matrix * length

#if KS_STAGE == 0
__global__ void ks_reduce(KS_REDUCTION, long long first) {
  KS_TAKE_MATRIX(first + KS_TEAM_INDEX);
  for (int k = 0; k < n; ++k) {
    ks_choose_reflection(a, reflections, p, w, diagonal, beside, k, n, pitch, scratch);
    ks_update_rows(a, reflections, p, w, k, n, pitch, 0, 1, scratch);
  }
}
#elif KS_STAGE == 1
__global__ void __launch_bounds__(KS_TEAM) ks_reduce(KS_REDUCTION, const long long* counter) {
  KS_TAKE_MATRIX(KS_TEAM_INDEX);
  ks_choose_reflection(a, reflections, p, w, diagonal, beside, (int)*counter, n, pitch, scratch);
}
#else
__global__ void ks_reduce(KS_REDUCTION, const long long* counter, int parts) {
  KS_TAKE_MATRIX(KS_TEAM_INDEX / parts);
  ks_update_rows(a, reflections, p, w, (int)*counter, n, pitch, KS_TEAM_INDEX % parts, parts, scratch);
}
#endif

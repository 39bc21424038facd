// `reals` holds KS_WIDTH numbers: a register's worth on `cpu`, and one elsewhere. Arithmetic, comparisons and ?: work
// on either.
#if KS_WIDTH > 1
typedef real reals __attribute__((vector_size(KS_WIDTH * sizeof(real)), aligned(sizeof(real))));
#define KS_PICK(values, lane) (values)[lane]
#else
typedef real reals;
#define KS_PICK(values, lane) (values)
#endif

__device__ __forceinline__ reals ks_all(real value) {
#if KS_WIDTH > 1
  return value - reals{};
#else
  return value;
#endif
}

__device__ __forceinline__ reals ks_larger_of(reals a, reals b) { return a > b ? a : b; }
__device__ __forceinline__ reals ks_magnitude(reals a) { return ks_larger_of(a, -a); }

__device__ __forceinline__ reals ks_root(reals a) {
#if KS_WIDTH > 1
#pragma GCC unroll 1
#endif
  for (int lane = 0; lane < KS_WIDTH; ++lane) KS_PICK(a, lane) = sqrt(KS_PICK(a, lane));
  return a;
}

__device__ __forceinline__ real ks_lane_sum(reals a) {
  real sum = KS_PICK(a, 0);
  for (int lane = 1; lane < KS_WIDTH; ++lane) sum += KS_PICK(a, lane);
  return sum;
}

// These stop at `room` numbers, and read 0 for the rest.
__device__ __forceinline__ reals ks_load(const real* from, int room) {
  if (KS_WIDTH == 1 || room >= KS_WIDTH) return *(const reals*)from;
  reals values = ks_all(0);
  for (int lane = 0; lane < room; ++lane) KS_PICK(values, lane) = from[lane];
  return values;
}

__device__ __forceinline__ void ks_store(real* to, reals values, int room) {
  if (KS_WIDTH == 1 || room >= KS_WIDTH) {
    *(reals*)to = values;
  } else {
    for (int lane = 0; lane < room; ++lane) to[lane] = KS_PICK(values, lane);
  }
}

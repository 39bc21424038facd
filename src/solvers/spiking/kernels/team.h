// A team takes one record, with at most KS_PIECE elements. On a GPU it is 32 threads, which keep four elements each in
// registers. On a CPU it is one thread, whose loops vectorize. KS_EACH gives element i, at position k of such an array.
#define KS_OWN (KS_PIECE / KS_TEAM)

#if KS_TEAM > 1
#define KS_EACH(count)                                     \
  for (int k = 0, i = lane; k < KS_OWN; ++k, i += KS_TEAM) \
    if (i < (count))
#else
#define k i
#define KS_EACH(count) for (int i = 0; i < (count); ++i)
#endif

typedef struct {
  real* m;
  const int* sources;
  const real* weights;
  const int* schedule;
  const long long* counter;
  int* fault;
} ks_context;

#if KS_TEAM == 1
#define KS_SYNC()
#elif KS_WARPS
#define KS_SYNC() __syncwarp()
#else
#define KS_SYNC() __syncthreads()
#endif

// The sum over the team, for its first thread.
inline real ks_total(real value, int lane, real* scratch) {
#if KS_TEAM > 1 && KS_WARPS
#pragma unroll
  for (int reach = 16; reach > 0; reach /= 2) value += __shfl_xor_sync(0xffffffffu, value, reach);
#elif KS_TEAM > 1
  __syncthreads();
  scratch[lane] = value;
  __syncthreads();
  if (lane == 0) {
    for (int other = 1; other < KS_TEAM; ++other) value += scratch[other];
  }
#endif
  return value;
}

inline int ks_row(ks_context c) { return (int)((unsigned)*c.counter - (unsigned)c.schedule[ks_first_step]); }

// Whether the host may look at the signals after this step.
inline bool ks_is_watched(ks_context c) { return ks_row(c) >= c.schedule[ks_first_watched_row]; }

inline int ks_slot(ks_context c, int slot) {
  return slot == 0 ? 0 : c.schedule[ks_schedule_header + ks_row(c) * c.schedule[ks_slots_in_row] + slot - 1];
}

// One thread's share of the sum of a[i] * b[i]. A CPU keeps 16 sums, which make vectors.
inline real ks_share(const real* a, const real* b, int count, int lane) {
  real sum = 0;
#if KS_TEAM > 1
#pragma unroll 8
  for (int i = lane; i < count; i += KS_TEAM) sum += a[i] * b[i];
#else
  real sums[16] = {0};
  for (int first = 0; first + 16 <= count; first += 16) {
#ifdef KS_ON_CPU
#pragma GCC unroll 1
#endif
    for (int j = 0; j < 16; ++j) sums[j] += a[first + j] * b[first + j];
  }
  for (int j = 0; j < 4; ++j) sum += (sums[j] + sums[j + 4]) + (sums[j + 8] + sums[j + 12]);
  for (int i = count & ~15; i < count; ++i) sum += a[i] * b[i];
#endif
  return sum;
}

inline int ks_is_bad(real x) { return x - x != 0; }

// The first fault stays.
inline void ks_check(ks_context c, int bad, int blame) {
  if (bad && atomicCAS(c.fault + ks_fault_blame, 0, blame) == 0) c.fault[ks_fault_step] = (int)*c.counter;
}

inline void ks_load(const real* from, int stride, int count, int lane, real* values) {
  if (KS_TEAM == 1 && stride == 1) {
    KS_EACH(count) values[k] = from[i];
  } else if (KS_TEAM == 1 && stride == 0) {
    KS_EACH(count) values[k] = from[0];
  } else {
    KS_EACH(count) values[k] = from[i * stride];
  }
}

inline void ks_fetch(ks_context c, ks_operand x, int count, int lane, real* values) {
  if (x.width == 0) {
    ks_load(c.m + x.at, x.stride, count, lane, values);
    return;
  }
  const int* sources = c.sources + x.at;
  const real* weights = c.weights + x.at;
#if KS_TEAM > 1
  // Four terms at a time, so that their loads wait together.
  KS_EACH(count) {
    real sum = 0;
    for (int first = 0; first < x.width; first += 4) {
      int from[4];
      real by[4];
#pragma unroll
      for (int t = 0; t < 4; ++t) {
        from[t] = first + t < x.width ? sources[(first + t) * x.stride + i] : 0;
        by[t] = first + t < x.width ? weights[(first + t) * x.stride + i] : (real)0;
      }
      sum += c.m[from[0]] * by[0] + c.m[from[1]] * by[1] + c.m[from[2]] * by[2] + c.m[from[3]] * by[3];
    }
    values[k] = sum;
  }
#else
  for (int i = 0; i < count; ++i) {
    real sum = 0;
    for (int t = 0; t < x.width; ++t) sum += c.m[sources[t * x.stride + i]] * weights[t * x.stride + i];
    values[i] = sum;
  }
#endif
}

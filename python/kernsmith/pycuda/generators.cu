// Many generators, each in one thread. The macros say which kind (XORWOW, MRG or SOBOL with BITS) fills which type T.
#include <curand_kernel.h>

typedef unsigned long long u64;

#if XORWOW
typedef curandState State;
__device__ void start(State& state, const u64* seed, u64 which) { curand_init(seed[0], which, 0, &state); }
__device__ void skip(State& state, u64 count, bool sequences) {
  sequences ? skipahead_sequence(count, &state) : skipahead(count, &state);
}
__device__ u64 bits(State& state) {
  const u64 first = curand(&state);
  return sizeof(T) == 8 ? first << 32 | curand(&state) : first;
}
__device__ T uniform(State& state) { return sizeof(T) == 8 ? curand_uniform_double(&state) : curand_uniform(&state); }
__device__ T normal(State& state) { return sizeof(T) == 8 ? curand_normal_double(&state) : curand_normal(&state); }
__device__ unsigned poisson(State& state, double mean) { return curand_poisson(&state, mean); }
#else

#if MRG
// L'Ecuyer's MRG32k3a: two recurrences of order three, each with its oldest value first.
struct State {
  u64 last[2][3];
};
__device__ u64 modulus(int part) { return part == 0 ? 4294967087ull : 4294944443ull; }
__device__ u64 weight(int part, int age) {
  const u64 weights[2][3] = {{modulus(0) - 810728, 1403580, 0}, {modulus(1) - 1370589, 0, 527612}};
  return weights[part][age];
}
__device__ u64 dot(const u64* a, const u64* b, int stride, u64 m) {
  return (a[0] * b[0] % m + a[1] * b[stride] % m + a[2] * b[2 * stride] % m) % m;
}
// By squaring the matrix of one step. Sequences lie 2^76 steps apart.
__device__ void skip(State& state, u64 count, bool sequences) {
  for (int part = 0; part < 2; ++part) {
    u64 step[9] = {0, 1, 0, 0, 0, 1, weight(part, 0), weight(part, 1), weight(part, 2)}, next[9];
    for (int bit = sequences ? -76 : 0; bit < 0 || (bit < 64 && count >> bit != 0); ++bit) {
      if (bit >= 0 && (count >> bit & 1)) {
        for (int k = 0; k < 3; ++k) next[k] = dot(step + 3 * k, state.last[part], 1, modulus(part));
        for (int k = 0; k < 3; ++k) state.last[part][k] = next[k];
      }
      for (int k = 0; k < 9; ++k) next[k] = dot(step + k / 3 * 3, step + k % 3, 3, modulus(part));
      for (int k = 0; k < 9; ++k) step[k] = next[k];
    }
  }
}
__device__ void start(State& state, const u64* seed, u64 which) {
  u64 mixed = seed[0];
  for (int k = 0; k < 6; ++k) {
    mixed = (mixed ^ mixed >> 31) * 0x9e3779b97f4a7c15ull + 12345;
    state.last[k / 3][k % 3] = (mixed >> 16) % (modulus(k / 3) - 1) + 1;
  }
  skip(state, which, true);
}
// Between 0 and 1, without both.
__device__ double fraction(State& state) {
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    u64* last = state.last[part];
    const u64 weights[3] = {weight(part, 0), weight(part, 1), weight(part, 2)};
    const u64 next = dot(weights, last, 1, modulus(part));
    last[0] = last[1], last[1] = last[2], last[2] = next;
  }
  const u64 a = state.last[0][2], b = state.last[1][2];
  return (a > b ? a - b : a + modulus(0) - b) / (modulus(0) + 1.0);
}
__device__ u64 bits(State& state) {
  const u64 first = (u64)(fraction(state) * 4294967296.0);
  return sizeof(T) == 8 ? first << 32 | (u64)(fraction(state) * 4294967296.0) : first;
}
#else
// One dimension of a Sobol sequence, in the order of a Gray code. `seed` has its scrambling and its direction vectors,
// all at the top of their 64 bits.
struct State {
  u64 vectors[BITS], scrambling, point, index;
};
__device__ void skip(State& state, u64 count, bool) {
  state.index += count;
  state.point = state.scrambling;
  for (int k = 0; k < BITS; ++k) state.point ^= (state.index ^ state.index >> 1) >> k & 1 ? state.vectors[k] : 0;
}
__device__ void start(State& state, const u64* seed, u64) {
  for (int k = 0; k < BITS; ++k) state.vectors[k] = seed[1 + k];
  state.point = state.scrambling = seed[0];
  state.index = 0;
}
__device__ u64 advance(State& state) {
  const u64 point = state.point;
  state.point ^= state.vectors[(__ffsll(++state.index) - 1) % BITS];
  return point;
}
__device__ double fraction(State& state) {
  const int kept = BITS < 52 ? BITS : 52;
  return ((advance(state) >> (64 - kept)) + 0.5) / (double)(1ull << kept);
}
__device__ u64 bits(State& state) { return advance(state) >> (64 - 8 * sizeof(T)); }
#endif

__device__ T uniform(State& state) { return fraction(state); }
__device__ T normal(State& state) { return normcdfinv(fraction(state)); }
// One fraction is spent on the outcomes, from the likeliest outward.
__device__ unsigned poisson(State& state, double mean) {
  double left = fraction(state), low = floor(mean), high = low;
  if (!(mean > 0)) return 0;
  double below = exp(low * log(mean) - mean - lgamma(low + 1)), above = below;
  for (left -= below; left > 0 && above > 0;) {
    if ((left -= above *= mean / ++high) <= 0) return high;
    if (low > 0 && (left -= below *= low-- / mean) <= 0) return low;
  }
  return floor(mean);
}
#endif

__global__ void begin(State* states, const u64* seeds, int stride, u64 offset) {
  const int which = blockIdx.x * blockDim.x + threadIdx.x;
  start(states[which], seeds + (long long)which * stride, which);
  skip(states[which], offset, false);
}

__global__ void skip_ahead(State* states, const u64* counts, bool sequences) {
  const int which = blockIdx.x * blockDim.x + threadIdx.x;
  skip(states[which], counts[which], sequences);
}

#if SOBOL
// Element i is the dimension i % generators of its point. Skipping is cheap, so each thread takes `count` points of one
// dimension, and the states are advanced afterwards.
__global__ void fill(const State* states, T* out, long long n, long long generators, long long count, double a,
                     double b) {
  const long long job = blockIdx.x * (long long)blockDim.x + threadIdx.x, first = job / generators * count;
  State state = states[job % generators];
  skip(state, first, false);
  for (long long i = first * generators + job % generators; i < n && count > 0; i += generators, --count) out[i] = DRAW;
}
#else
// Each generator fills `count` elements: on a GPU every so many, and on a CPU one stretch.
__global__ void fill(State* states, T* out, long long n, long long generators, long long count, double a, double b) {
  const int which = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef KS_ON_CPU
  const long long first = which * count, stride = 1;
#else
  const long long first = which, stride = generators;
#endif
  if (first >= n) return;
  State state = states[which];
  for (long long i = first; i < n && count > 0; i += stride, --count) out[i] = DRAW;
  states[which] = state;
}
#endif

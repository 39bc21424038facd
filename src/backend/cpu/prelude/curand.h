// @ curand*
// cuRAND's XORWOW and Philox generators. The states have the GPU's sizes, and a seed gives the GPU's numbers, except
// for the Poisson distribution.
struct ks_spare_normals {
  int has_single, has_float64;
  float single;
  double wide;
};
struct curandStateXORWOW {
  unsigned d, v[5];
  ks_spare_normals spare;
};
struct alignas(16) curandStatePhilox4_32_10 {
  unsigned counter[4], output[4], key[2], used;
  int has_single, has_float64;
  float single;
  double wide;
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState, curandState_t;
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;
inline ks_spare_normals& ks_spare(curandState* state) { return state->spare; }
inline curandStatePhilox4_32_10& ks_spare(curandStatePhilox4_32_10* state) { return *state; }

// Marsaglia's xorshift step. It is linear over GF(2), so that a jump is a product with a power of its matrix.
struct ks_xorshift {
  unsigned v[5];

  ks_xorshift next() const {
    const unsigned t = v[0] ^ v[0] >> 2;
    return {{v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ t ^ t << 1}};
  }
  ks_xorshift times(const ks_xorshift (&columns)[160]) const {
    ks_xorshift sum = {};
    for (int word = 0; word < 5; ++word) {
      for (unsigned bits = v[word]; bits != 0; bits &= bits - 1) {
        for (int i = 0; i < 5; ++i) sum.v[i] ^= columns[32 * word + __builtin_ctz(bits)].v[i];
      }
    }
    return sum;
  }
};
struct ks_jumps {
  ks_xorshift by_power_of_two[67 + 64][160];

  ks_jumps() {
    for (int bit = 0; bit < 160; ++bit) {
      ks_xorshift unit = {};
      unit.v[bit / 32] = 1u << bit % 32;
      by_power_of_two[0][bit] = unit.next();
    }
    for (int power = 1; power < 67 + 64; ++power) {
      const auto& half_way = by_power_of_two[power - 1];
      for (int bit = 0; bit < 160; ++bit) by_power_of_two[power][bit] = half_way[bit].times(half_way);
    }
  }
};
inline void ks_jump(curandState* state, unsigned long long count, int power) {
  if (count == 0) return;
  static const ks_jumps jumps;
  ks_xorshift& x = *(ks_xorshift*)state->v;
  for (; count != 0; count &= count - 1) x = x.times(jumps.by_power_of_two[power + __builtin_ctzll(count)]);
}

inline unsigned curand(curandState* state) {
  ks_xorshift& x = *(ks_xorshift*)state->v;
  x = x.next();
  return x.v[4] + (state->d += 362437);
}
inline void skipahead(unsigned long long count, curandState* state) {
  ks_jump(state, count, 0);
  state->d += 362437 * (unsigned)count;
}
inline void skipahead_sequence(unsigned long long count, curandState* state) { ks_jump(state, count, 67); }
inline void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                        curandState* state) {
  const unsigned low = ((unsigned)seed ^ 0xaad26b49u) * 1099087573u,
                 high = ((unsigned)(seed >> 32) ^ 0xf7dcefddu) * 2591861531u;
  *state = {6615241u + low + high,
            {123456789u + low, 362436069u ^ low, 521288629u + high, 88675123u ^ high, 5783321u + low},
            {}};
  skipahead_sequence(sequence, state);
  skipahead(offset, state);
}

// Moves the counter on, and works out its ten rounds.
inline void ks_advance(curandStatePhilox4_32_10* state, unsigned __int128 blocks) {
  *(unsigned __int128*)state->counter += blocks;
  unsigned* x = state->output;
  __builtin_memcpy(x, state->counter, 16);
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long first = 0xd2511f53ull * x[0], second = 0xcd9e8d57ull * x[2];
    x[0] = (unsigned)(second >> 32) ^ x[1] ^ (state->key[0] + round * 0x9e3779b9u);
    x[2] = (unsigned)(first >> 32) ^ x[3] ^ (state->key[1] + round * 0xbb67ae85u);
    x[1] = (unsigned)second;
    x[3] = (unsigned)first;
  }
}
inline unsigned curand(curandStatePhilox4_32_10* state) {
  const unsigned value = state->output[state->used];
  if (++state->used == 4) state->used = 0, ks_advance(state, 1);
  return value;
}
inline void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned __int128 position = (unsigned __int128)count + state->used;
  state->used = position % 4;
  ks_advance(state, position / 4);
}
inline void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
  ks_advance(state, (unsigned __int128)count << 64);
}
inline void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                        curandStatePhilox4_32_10* state) {
  *state = {{0, 0, (unsigned)sequence, (unsigned)(sequence >> 32)}, {}, {(unsigned)seed, (unsigned)(seed >> 32)}};
  skipahead(offset, state);
}

// Uniform numbers lie in (0, 1].
template <class State>
float curand_uniform(State* state) {
  return curand(state) * 0x1p-32f + 0x1p-33f;
}
template <class State>
double ks_uniform53(State* state) {
  const unsigned long long low = curand(state);
  return (low ^ (unsigned long long)curand(state) << 21) * 0x1p-53 + 0x1p-54;
}
inline double curand_uniform_double(curandState* state) { return ks_uniform53(state); }
inline double curand_uniform_double(curandStatePhilox4_32_10* state) { return (curand(state) + 1.0) * 0x1p-32; }
inline uint4 curand4(curandStatePhilox4_32_10* s) { return {curand(s), curand(s), curand(s), curand(s)}; }
inline float4 curand_uniform4(curandStatePhilox4_32_10* s) {
  return {curand_uniform(s), curand_uniform(s), curand_uniform(s), curand_uniform(s)};
}
inline double2 curand_uniform2_double(curandStatePhilox4_32_10* s) { return {ks_uniform53(s), ks_uniform53(s)}; }

// Box and Muller's method gives two normal numbers; a call for one keeps the other for the next.
template <class State>
float2 curand_normal2(State* state) {
  const float radius = sqrtf(-2 * logf(curand_uniform(state))), angle = 6.2831855f * curand_uniform(state);
  return {radius * sinf(angle), radius * cosf(angle)};
}
template <class State>
double2 curand_normal2_double(State* state) {
  const double radius = sqrt(-2 * log(ks_uniform53(state))), half_turns = 2 * ks_uniform53(state);
  return {radius * sinpi(half_turns), radius * cospi(half_turns)};
}
inline float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float2 a = curand_normal2(state), b = curand_normal2(state);
  return {a.x, a.y, b.x, b.y};
}
template <class State>
float curand_normal(State* state) {
  auto& spare = ks_spare(state);
  if ((spare.has_single ^= 1) == 0) return spare.single;
  const float2 pair = curand_normal2(state);
  spare.single = pair.y;
  return pair.x;
}
template <class State>
double curand_normal_double(State* state) {
  auto& spare = ks_spare(state);
  if ((spare.has_float64 ^= 1) == 0) return spare.wide;
  const double2 pair = curand_normal2_double(state);
  spare.wide = pair.y;
  return pair.x;
}
template <class State>
float curand_log_normal(State* state, float mean, float deviation) {
  return expf(mean + deviation * curand_normal(state));
}
template <class State>
double curand_log_normal_double(State* state, double mean, double deviation) {
  return exp(mean + deviation * curand_normal_double(state));
}

// @ curand_poisson
// Inversion that starts at the mode and works outwards, so that it takes about the square root of the mean in steps.
template <class State>
unsigned curand_poisson(State* state, double mean) {
  if (!(mean > 0)) return 0;
  const double mode = floor(mean);
  double up = exp(mode * log(mean) - mean - lgamma(mode + 1)), down = up, rest = ks_uniform53(state) - up;
  for (double step = 1; rest > 0 && up > 0; ++step) {
    if ((rest -= up *= mean / (mode + step)) <= 0) return unsigned(mode + step);
    if (step <= mode && (rest -= down *= (mode - step + 1) / mean) <= 0) return unsigned(mode - step);
  }
  return unsigned(mode);
}

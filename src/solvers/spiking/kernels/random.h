// Philox 4x32 with ten rounds: four random words from the seed, the step, a stream for each operator, and an element.
typedef struct {
  unsigned a, b, c, d;
} ks_words;

typedef struct {
  unsigned step_low, step_high, stream, seed_low, seed_high;
} ks_source;

inline ks_source ks_source_of(ks_context c, int stream) {
  ks_source source;
  source.step_low = (unsigned)*c.counter, source.step_high = (unsigned)(*c.counter >> 32), source.stream = stream;
  source.seed_low = c.schedule[ks_seed_low], source.seed_high = c.schedule[ks_seed_high];
  return source;
}

inline ks_words ks_draw(ks_source source, unsigned element, unsigned turn) {
  ks_words w;
  w.a = element, w.b = source.stream, w.c = source.step_low, w.d = source.step_high ^ (turn << 24);
#pragma unroll
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long first = 0xD2511F53ULL * w.a, second = 0xCD9E8D57ULL * w.c;
    w.a = (unsigned)(second >> 32) ^ w.b ^ (source.seed_low + round * 0x9E3779B9u);
    w.c = (unsigned)(first >> 32) ^ w.d ^ (source.seed_high + round * 0xBB67AE85u);
    w.b = (unsigned)second, w.d = (unsigned)first;
  }
  return w;
}

// Above 0 and below 1, and the same in both precisions.
inline real ks_uniform(unsigned word) { return ((real)(int)(word >> 9) + (real)0.5) * (real)(1.0 / (1 << 23)); }

inline real ks_normal(ks_words w) {
  const real fine = ((real)(int)(w.a >> 1) + (real)0.5) * (real)(1.0 / 2147483648.0);
  return sqrt(-2 * log(fine)) * cos((real)(2 * M_PI) * ks_uniform(w.b));
}

// By inversion, in portions whose smallest probability does not underflow. Beyond a mean of 4,096 it is normal.
inline real ks_poisson(ks_source source, unsigned element, real mean) {
  if (!(mean <= 4096)) return floor(mean + sqrt(mean) * ks_normal(ks_draw(source, element, 0)) + (real)0.5);
  real total = 0;
  for (unsigned turn = 0; mean > 0; ++turn, mean -= 32) {
    const real portion = mean < 32 ? mean : (real)32;
    real left = ks_uniform(ks_draw(source, element, turn).a), chance = exp(-portion), count = 0;
    while (left > chance && (count < portion || chance > (real)1e-8)) {
      left -= chance;
      count += 1;
      chance *= portion / count;
    }
    total += count;
  }
  return total;
}

// Four random words from the seed, the step, a stream for each operator, and an element.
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
  return ks_philox(element, source.stream, source.step_low, source.step_high ^ (turn << 24), source.seed_low,
                   source.seed_high);
}

inline real ks_drawn_normal(ks_words w) { return ks_normal(w.a, w.b); }

// By inversion, in portions whose smallest probability does not underflow. Beyond a mean of 4,096 it is normal.
inline real ks_poisson(ks_source source, unsigned element, real mean) {
  if (!(mean <= 4096)) return floor(mean + sqrt(mean) * ks_drawn_normal(ks_draw(source, element, 0)) + (real)0.5);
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

// Philox 4x32 with ten rounds: four random words from four of a counter and two of a key. It needs the type `real`.
typedef struct {
  unsigned a, b, c, d;
} ks_words;

inline ks_words ks_philox(unsigned a, unsigned b, unsigned c, unsigned d, unsigned key_low, unsigned key_high) {
  ks_words w;
  w.a = a, w.b = b, w.c = c, w.d = d;
#pragma unroll
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long first = 0xD2511F53ULL * w.a, second = 0xCD9E8D57ULL * w.c;
    w.a = (unsigned)(second >> 32) ^ w.b ^ (key_low + round * 0x9E3779B9u);
    w.c = (unsigned)(first >> 32) ^ w.d ^ (key_high + round * 0xBB67AE85u);
    w.b = (unsigned)second, w.d = (unsigned)first;
  }
  return w;
}

// Above 0 and below 1, and the same in both precisions.
inline real ks_uniform(unsigned word) { return ((real)(int)(word >> 9) + (real)0.5) * (real)(1.0 / (1 << 23)); }

// Above 0 and below 1, with all the digits of a `real`.
inline real ks_fine_uniform(unsigned high, unsigned low) {
#if KS_DOUBLE
  return ((real)high * 0x1p20 + (real)(int)(low >> 12) + 0.5) * 0x1p-52;
#else
  return ks_uniform(high);
#endif
}

inline real ks_normal(unsigned first, unsigned second) {
  const real fine = ((real)(int)(first >> 1) + (real)0.5) * (real)(1.0 / 2147483648.0);
  return sqrt(-2 * log(fine)) * cos((real)(2 * M_PI) * ks_uniform(second));
}

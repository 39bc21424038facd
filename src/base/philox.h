// Philox4x32-10 of Salmon, Moraes, Dror and Shaw: four random words from four of a counter and two of a key.
typedef struct {
  unsigned a, b, c, d;
} ks_words;

__device__ inline ks_words ks_philox(unsigned a, unsigned b, unsigned c, unsigned d, unsigned key_low,
                                     unsigned key_high) {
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

// The files of this folder are compiled once for each type that a kernel uses, and only the parts that it names; see
// source/prelude.hpp. T is the type, R that of its parts if it is complex, BITS the width of R, and U an unsigned type
// of at least that width. SIGNED is 1 for a signed integer, and F(name) is the function's name for this type.
#define KS_UNARY(name, ...) \
  __device__ inline T F(name)(T a) { return __VA_ARGS__; }
#define KS_BINARY(name, ...) \
  __device__ inline T F(name)(T a, T b) { return __VA_ARGS__; }
#define KS_PART(name, ...) \
  __device__ inline R F(name)(T a) { return __VA_ARGS__; }
#define KS_TEST(name, ...) \
  __device__ inline unsigned char F(name)(T a) { return (__VA_ARGS__) != 0; }
#define KS_RELATION(name, ...) \
  __device__ inline unsigned char F(name)(T a, T b) { return (__VA_ARGS__) != 0; }

// @ philox
typedef struct {
  unsigned long long low, high;
} random_words;

// Philox4x32-10 of Salmon, Moraes, Dror and Shaw. Each pair of 32-bit words has its first in the low half.
__device__ inline random_words philox(unsigned long long position, unsigned long long draw, unsigned long long seed) {
  unsigned a = (unsigned)position, b = (unsigned)(position >> 32), c = (unsigned)draw, d = (unsigned)(draw >> 32);
  unsigned key0 = (unsigned)seed, key1 = (unsigned)(seed >> 32);
#pragma unroll
  for (int step = 0; step < 10; ++step) {
    const unsigned long long first = 0xD2511F53ull * a, second = 0xCD9E8D57ull * c;
    a = (unsigned)(second >> 32) ^ b ^ key0;
    b = (unsigned)second;
    c = (unsigned)(first >> 32) ^ d ^ key1;
    d = (unsigned)first;
    key0 += 0x9E3779B9u;
    key1 += 0xBB67AE85u;
  }
  random_words words = {(unsigned long long)b << 32 | a, (unsigned long long)d << 32 | c};
  return words;
}

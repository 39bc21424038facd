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

// Each pair of 32-bit words has its first in the low half.
__device__ inline random_words philox(unsigned long long position, unsigned long long draw, unsigned long long seed) {
  const ks_words w = ks_philox((unsigned)position, (unsigned)(position >> 32), (unsigned)draw, (unsigned)(draw >> 32),
                               (unsigned)seed, (unsigned)(seed >> 32));
  random_words words = {(unsigned long long)w.b << 32 | w.a, (unsigned long long)w.d << 32 | w.c};
  return words;
}

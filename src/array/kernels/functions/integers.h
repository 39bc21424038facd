// NumPy's functions of integers. Results wrap, and a division by zero gives 0. Arithmetic is done in U, since C leaves
// a signed overflow undefined.
KS_TEST(is_true, a);
KS_TEST(logical_not, !a);
KS_TEST(isnan, 0);
KS_TEST(isinf, 0);
KS_TEST(isfinite, 1);
KS_UNARY(same, a);
KS_UNARY(imag, 0);
KS_UNARY(negative, (T)(0 - (U)a));
KS_UNARY(abs, SIGNED&& a <= 0 ? F(negative)(a) : a);
KS_UNARY(sign, a > 0 ? 1 : a != 0 ? (T)-1 : 0);
KS_UNARY(square, (T)((U)a*(U)a));
KS_UNARY(reciprocal, a == 1 || (SIGNED && a == (T)-1) ? a : 0);
KS_UNARY(invert, (T)~a);
KS_BINARY(add, (T)((U)a + (U)b));
KS_BINARY(subtract, (T)((U)a - (U)b));
KS_BINARY(multiply, (T)((U)a*(U)b));
KS_BINARY(fmod, b == 0 || (SIGNED && b == (T)-1) ? 0 : (T)(a % b));
KS_BINARY(minimum, a < b ? a : b);
KS_BINARY(maximum, a > b ? a : b);
KS_BINARY(fmin, F(minimum)(a, b));
KS_BINARY(fmax, F(maximum)(a, b));
KS_BINARY(bitwise_and, (T)(a& b));
KS_BINARY(bitwise_or, (T)(a | b));
KS_BINARY(bitwise_xor, (T)(a ^ b));
KS_BINARY(left_shift, (U)b < BITS ? (T)((U)a << b) : 0);
KS_BINARY(right_shift, (U)b < BITS ? (T)(a >> b) : SIGNED ? (T)(a >> (BITS - 1)) : 0);
KS_RELATION(equal, a == b);
KS_RELATION(not_equal, a != b);
KS_RELATION(less, a < b);
KS_RELATION(less_equal, a <= b);
KS_RELATION(greater, a > b);
KS_RELATION(greater_equal, a >= b);

// @ precedes count_before count_up_to
__device__ inline unsigned char F(precedes)(T a, T b) { return a < b; }

// @ floor_divide remainder
// Whether C's division, which left `rest`, has rounded up.
__device__ inline bool F(rounded_up)(T rest, T b) { return SIGNED && rest != 0 && (rest > 0) != (b > 0); }

__device__ inline T F(remainder)(T a, T b) {
  const T rest = F(fmod)(a, b);
  return F(rounded_up)(rest, b) ? (T)(rest + b) : rest;
}

__device__ inline T F(floor_divide)(T a, T b) {
  if (b == 0) return 0;
  if (SIGNED && b == (T)-1) return F(negative)(a);
  return (T)(a / b - (F(rounded_up)((T)(a % b), b) ? 1 : 0));
}

// @ pow
__device__ inline T F(pow)(T a, T b) {
  U result = 1;
  for (U base = (U)a, left = (U)b; left != 0; left >>= 1, base *= base) result *= left & 1 ? base : 1;
  return (T)result;
}

// @ random_bits
__device__ inline T F(random_bits)(T position, T draw, T seed) { return philox(position, draw, seed).low; }

// @ random_below
// 128 random bits as a fraction of the range, which leaves a bias below 2^-64.
__device__ inline T F(random_below)(T position, T draw, T seed, T range) {
  const random_words words = philox(position, draw, seed);
  const T fraction = words.low * range;
  return __umul64hi(words.low, range) + (fraction + __umul64hi(words.high, range) < fraction ? 1 : 0);
}

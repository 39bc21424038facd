// NumPy's functions of floating numbers.
KS_TEST(is_true, a != 0);
KS_TEST(logical_not, a == 0);
KS_TEST(isnan, a != a);
KS_TEST(isinf, isinf(a));
KS_TEST(isfinite, isfinite(a));
KS_TEST(signbit, copysign((T)1, a) < 0);
KS_UNARY(same, a);
KS_UNARY(imag, 0);
KS_UNARY(angle, atan2((T)0, a));
KS_UNARY(negative, -a);
KS_UNARY(abs, fabs(a));
KS_UNARY(sign, a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a);
KS_UNARY(square, a* a);
KS_UNARY(reciprocal, 1 / a);
KS_UNARY(sqrt, sqrt(a));
KS_UNARY(cbrt, cbrt(a));
KS_UNARY(exp, exp(a));
KS_UNARY(exp2, exp2(a));
KS_UNARY(expm1, expm1(a));
KS_UNARY(log, log(a));
KS_UNARY(log2, log2(a));
KS_UNARY(log10, log10(a));
KS_UNARY(log1p, log1p(a));
KS_UNARY(sin, sin(a));
KS_UNARY(cos, cos(a));
KS_UNARY(tan, tan(a));
KS_UNARY(asin, asin(a));
KS_UNARY(acos, acos(a));
KS_UNARY(atan, atan(a));
KS_UNARY(sinh, sinh(a));
KS_UNARY(cosh, cosh(a));
KS_UNARY(tanh, tanh(a));
KS_UNARY(asinh, asinh(a));
KS_UNARY(acosh, acosh(a));
KS_UNARY(atanh, atanh(a));
KS_UNARY(erf, erf(a));
KS_UNARY(erfc, erfc(a));
KS_UNARY(floor, floor(a));
KS_UNARY(ceil, ceil(a));
KS_UNARY(trunc, trunc(a));
KS_UNARY(rint, rint(a));
KS_BINARY(add, a + b);
KS_BINARY(subtract, a - b);
KS_BINARY(multiply, a* b);
KS_BINARY(divide, a / b);
KS_BINARY(fmod, fmod(a, b));
KS_BINARY(pow, pow(a, b));
KS_BINARY(atan2, atan2(a, b));
KS_BINARY(hypot, hypot(a, b));
KS_BINARY(copysign, copysign(a, b));
KS_BINARY(minimum, ((a <= b) | (a != a)) ? a : b);
KS_BINARY(maximum, ((a >= b) | (a != a)) ? a : b);
KS_BINARY(fmin, ((a <= b) | (b != b)) ? a : b);
KS_BINARY(fmax, ((a >= b) | (b != b)) ? a : b);
KS_RELATION(equal, a == b);
KS_RELATION(not_equal, a != b);
KS_RELATION(less, a < b);
KS_RELATION(less_equal, a <= b);
KS_RELATION(greater, a > b);
KS_RELATION(greater_equal, a >= b);

// @ precedes count_before count_up_to
__device__ inline unsigned char F(precedes)(T a, T b) { return a < b || (b != b && a == a); }

// @ to_signed to_unsigned
// C leaves a number that does not fit undefined, and devices differ. NaN gives 0, and the rest stops at the limits.
__device__ inline long long F(to_signed)(T a) {
  const T limit = (T)9223372036854775808.0;
  return a >= limit ? 9223372036854775807ll : (long long)(a >= -limit ? a : a < 0 ? -limit : 0);
}
__device__ inline unsigned long long F(to_unsigned)(T a) {
  return a >= (T)18446744073709551616.0 ? ~0ull : a > 0 ? (unsigned long long)a : (unsigned long long)F(to_signed)(a);
}

// @ remainder
__device__ inline T F(remainder)(T a, T b) {
  const T rest = fmod(a, b);
  return rest == 0 ? copysign((T)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

// @ floor_divide
// Goes with the remainder, which floor(a / b) does not where the quotient rounds up to a whole number.
__device__ inline T F(floor_divide)(T a, T b) {
  if (b == 0) return a / b;
  const T rest = fmod(a, b);
  const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  if (quotient == 0) return copysign((T)0, a / b);
  const T whole = floor(quotient);
  return quotient - whole > (T)0.5 ? whole + 1 : whole;
}

// @ random_uniform random_normal
// As many of the high bits as the type holds exactly, as a fraction of 1.
__device__ inline T F(fraction_of)(unsigned long long bits) {
#if BITS == 32
  return (float)(int)(bits >> 40) * 5.9604644775390625e-8f;
#else
  return (double)(long long)(bits >> 11) * 1.1102230246251565404236316680908203125e-16;
#endif
}

__device__ inline T F(random_uniform)(unsigned long long position, unsigned long long draw, unsigned long long seed) {
  return F(fraction_of)(philox(position, draw, seed).low);
}

// @ random_normal
// Box and Muller's method. The logarithm and the cosine are series in the basic operations, which every device rounds
// alike; the math libraries differ in their last bits.
__device__ inline T F(random_normal)(unsigned long long position, unsigned long long draw, unsigned long long seed) {
  const random_words words = philox(position, draw, seed);
  // The first uniform number is 2^-halvings * (1 + z) / (1 - z), so that its small values keep their precision.
  const int zeros = __clzll(words.low | 1);
  const T mantissa = F(fraction_of)((words.low | 1) << zeros);
  const bool is_low = mantissa < (T)0.70710678118654752;
  const T centered = is_low ? 2 * mantissa : mantissa, halvings = (T)(zeros + (is_low ? 1 : 0));
  const T z = (centered - 1) / (centered + 1), z2 = z * z;
  T series = 0;
#pragma unroll
  for (int k = BITS == 32 ? 9 : 21; k > 0; k -= 2) series = series * z2 + 1 / (T)k;
  const T radius = sqrt(halvings * (T)1.38629436111989062 - 4 * z * series);
  // The cosine of a uniform angle is distributed as the sine of one within a quarter turn of 0.
  const T turn = (F(fraction_of)(words.high) - (T)0.5) * (T)3.14159265358979324, turn2 = turn * turn;
  T sine = 1;
#pragma unroll
  for (int k = BITS == 32 ? 13 : 23; k > 1; k -= 2) sine = 1 - sine * turn2 * (1 / (T)(k * (k - 1)));
  return radius * (turn * sine);
}

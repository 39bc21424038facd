// CUDA's math library for the host.

// Each defines name, namef and the mixed calls, from an expression in x, y and z for each of the two types.
#define KS_REAL1(name, single, wide)              \
  inline auto name(float x) { return single; }    \
  inline auto name(double x) { return wide; }     \
  inline auto name##f(float x) { return single; } \
  template <class A, class R = ks_real<A>>        \
  auto name(A x) {                                \
    return name((R)x);                            \
  }
#define KS_REAL2(name, single, wide)                        \
  inline float name(float x, float y) { return single; }    \
  inline double name(double x, double y) { return wide; }   \
  inline float name##f(float x, float y) { return single; } \
  template <class A, class B, class R = ks_real<A, B>>      \
  R name(A x, B y) {                                        \
    return name((R)x, (R)y);                                \
  }
#define KS_BUILTIN1(name) KS_REAL1(name, __builtin_##name##f(x), __builtin_##name(x))
#define KS_BUILTIN2(name) KS_REAL2(name, __builtin_##name##f(x, y), __builtin_##name(x, y))
#define KS_SAME1(name, ...) KS_REAL1(name, (__VA_ARGS__), (__VA_ARGS__))
#define KS_SAME2(name, ...) KS_REAL2(name, (__VA_ARGS__), (__VA_ARGS__))
#define KS_WITH(name, Second)                                                       \
  inline float name(float x, Second(float) y) { return __builtin_##name##f(x, y); } \
  inline double name(double x, Second(double) y) { return __builtin_##name(x, y); } \
  inline float name##f(float x, Second(float) y) { return name(x, y); }
#define KS_AN_INT(T) int
#define KS_AN_INT_POINTER(T) int*
#define KS_A_POINTER(T) T*
#define KS_FAST(name, function) \
  inline float name(float x) { return function(x); }

KS_BUILTIN1(acos);
KS_BUILTIN1(acosh);
KS_BUILTIN1(asin);
KS_BUILTIN1(asinh);
KS_BUILTIN1(atan);
KS_BUILTIN1(atanh);
KS_BUILTIN1(cbrt);
KS_BUILTIN1(ceil);
KS_BUILTIN1(cosh);
KS_BUILTIN1(erf);
KS_BUILTIN1(erfc);
KS_BUILTIN1(exp);
KS_BUILTIN1(exp2);
KS_BUILTIN1(expm1);
KS_BUILTIN1(fabs);
KS_BUILTIN1(floor);
KS_BUILTIN1(ilogb);
KS_BUILTIN1(log);
KS_BUILTIN1(log2);
KS_BUILTIN1(log10);
KS_BUILTIN1(log1p);
KS_BUILTIN1(logb);
KS_BUILTIN1(rint);
KS_BUILTIN1(round);
KS_BUILTIN1(sin);
KS_BUILTIN1(sinh);
KS_BUILTIN1(sqrt);
KS_BUILTIN1(tan);
KS_BUILTIN1(tanh);
KS_BUILTIN1(tgamma);
KS_BUILTIN1(trunc);
KS_BUILTIN2(atan2);
KS_BUILTIN2(copysign);
KS_BUILTIN2(fdim);
KS_BUILTIN2(fmod);
KS_BUILTIN2(hypot);
KS_BUILTIN2(nextafter);
KS_BUILTIN2(pow);
KS_BUILTIN2(remainder);
KS_REAL1(exp10, ::exp10f(x), ::exp10(x));
KS_WITH(ldexp, KS_AN_INT);
KS_WITH(scalbn, KS_AN_INT);
KS_WITH(frexp, KS_AN_INT_POINTER);
KS_WITH(modf, KS_A_POINTER);
KS_SAME1(rsqrt, 1 / sqrt(x));
KS_SAME1(isnan, x != x);
KS_SAME1(isinf, __builtin_isinf(x) != 0);
KS_SAME1(isfinite, __builtin_isfinite(x) != 0);
KS_SAME1(signbit, __builtin_signbit(x) != 0);
KS_SAME2(fmin, x < y || y != y ? x : y);
KS_SAME2(fmax, x > y || y != y ? x : y);

// @ cos cosf
// Adding zero keeps g++ from merging sin and cos into one call that it cannot vectorize.
#define KS_COSINE KS_REAL1(cos, __builtin_cosf(x + 0.0f), __builtin_cos(x + 0.0))
KS_COSINE;

// @ lgamma lgammaf
// The plain function writes a global variable.
extern "C" double lgamma_r(double, int*) noexcept;
inline double ks_lgamma(double x, int sign = 0) { return lgamma_r(x, &sign); }
#define KS_LGAMMA KS_REAL1(lgamma, (float)ks_lgamma(x), ks_lgamma(x))
KS_LGAMMA;

// @ KS_BESSEL*
namespace ks_bessel {
double first(int, double) noexcept __asm__("jn");
double second(int, double) noexcept __asm__("yn");
}  // namespace ks_bessel
#define KS_BESSEL(name, kind, order) KS_SAME1(name, (decltype(x))ks_bessel::kind(order, x))
#define KS_BESSEL_N(name, kind)                                         \
  inline double name(int n, double x) { return ks_bessel::kind(n, x); } \
  inline float name##f(int n, float x) { return (float)name(n, (double)x); }
KS_BESSEL(j0, first, 0);
KS_BESSEL(j1, first, 1);
KS_BESSEL(y0, second, 0);
KS_BESSEL(y1, second, 1);
KS_BESSEL_N(jn, first);
KS_BESSEL_N(yn, second);

// @ ks_sinpi
// Whole quarter turns are taken off exactly, so that large arguments and the zeros are right.
inline double ks_sinpi(double x, int quarters) {
  if (!__builtin_isfinite(x)) return x - x;
  const double reduced = __builtin_fmod(x, 2), turns = __builtin_rint(2 * reduced);
  const double angle = (reduced - turns / 2) * 3.14159265358979323846;
  quarters += (int)turns;
  const double value = quarters & 1 ? __builtin_cos(angle) : __builtin_sin(angle);
  return quarters & 2 ? 0 - value : value;
}
KS_SAME1(sinpi, (decltype(x))ks_sinpi(x, 0));
KS_SAME1(cospi, (decltype(x))ks_sinpi(x, 1));

// @ KS_SINCOS
#define KS_SINCOS(name, sine, cosine)                                                \
  inline void name(float x, float* s, float* c) { *s = sine(x), *c = cosine(x); }    \
  inline void name(double x, double* s, double* c) { *s = sine(x), *c = cosine(x); } \
  inline void name##f(float x, float* s, float* c) { name(x, s, c); }
KS_SINCOS(sincos, sin, cos);
KS_SINCOS(sincospi, sinpi, cospi);
KS_FAST(__sinf, sin);
KS_FAST(__cosf, cos);
KS_FAST(__tanf, tan);
KS_FAST(__expf, exp);
KS_FAST(__exp10f, exp10);
KS_FAST(__logf, log);
KS_FAST(__log2f, log2);
KS_FAST(__log10f, log10);

// @ fma fmaf
inline float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
template <class A, class B, class C, class R = ks_real<A, B, C>>
R fma(A x, B y, C z) {
  return sizeof(R) == 4 ? __builtin_fmaf(x, y, z) : __builtin_fma(x, y, z);
}

// @ remquo remquof
inline float remquof(float x, float y, int* quotient) { return __builtin_remquof(x, y, quotient); }
inline double remquo(double x, double y, int* quotient) { return __builtin_remquo(x, y, quotient); }

// @ nan nanf
inline double nan(const char*) { return __builtin_nan(""); }
inline float nanf(const char*) { return __builtin_nanf(""); }

// @ min max abs
// Plain functions, as CUDA's are, so that a template of the user's with the same name does not clash.
#define KS_ORDER(A, B)                  \
  inline auto min(A a, B b) {           \
    const decltype(a + b) x = a, y = b; \
    return x < y || y != y ? x : y;     \
  }                                     \
  inline auto max(A a, B b) {           \
    const decltype(a + b) x = a, y = b; \
    return x > y || y != y ? x : y;     \
  }
#define KS_ORDERS(A, B) KS_ORDER(A, A) KS_ORDER(A, B) KS_ORDER(B, A) KS_ORDER(B, B)
#define KS_ALL_ORDERS                       \
  KS_ORDERS(int, unsigned);                 \
  KS_ORDERS(long, unsigned long);           \
  KS_ORDERS(long long, unsigned long long); \
  KS_ORDERS(float, double)
KS_ALL_ORDERS;
inline int abs(int x) { return x < 0 ? -x : x; }
inline long abs(long x) { return x < 0 ? -x : x; }
inline long long abs(long long x) { return x < 0 ? -x : x; }
inline float abs(float x) { return __builtin_fabsf(x); }
inline double abs(double x) { return __builtin_fabs(x); }

// @ ks_bits __float_as_* __int_as_* __uint_as_* __double_as_* __longlong_as_*
template <class To, class From>
To ks_bits(From value) {
  To result{};
  __builtin_memcpy((void*)&result, &value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return result;
}
inline int __float_as_int(float x) { return ks_bits<int>(x); }
inline unsigned __float_as_uint(float x) { return ks_bits<unsigned>(x); }
inline float __int_as_float(int x) { return ks_bits<float>(x); }
inline float __uint_as_float(unsigned x) { return ks_bits<float>(x); }
inline long long __double_as_longlong(double x) { return ks_bits<long long>(x); }
inline double __longlong_as_double(long long x) { return ks_bits<double>(x); }

// @ __popc __popcll __clz __clzll __mul64hi __umul64hi
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(unsigned x) { return x != 0 ? __builtin_clz(x) : 32; }
inline int __clzll(unsigned long long x) { return x != 0 ? __builtin_clzll(x) : 64; }
inline long long __mul64hi(long long x, long long y) { return (long long)((__int128)x * y >> 64); }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned long long)((unsigned __int128)x * y >> 64);
}

// @ ks_half_bits ks_half_value
inline unsigned short ks_half_bits(float x) { return ks_bits<unsigned short>((_Float16)x); }
inline unsigned short ks_half_bits(double x) { return ks_bits<unsigned short>((_Float16)x); }
inline float ks_half_value(unsigned short bits) { return ks_bits<_Float16>(bits); }

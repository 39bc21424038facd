// The parts of CUDA's library that follow from the rest, in the C that both the host and OpenCL compile. They rely on
// KS_FUNCTION, KS_VECTOR, KS_IF_DOUBLE and ks_wide, the widest floating type of the device.
#define KS_DEFINE(name, Result, parameters, value) \
  KS_FUNCTION Result name parameters { return value; }
#define KS_DEFINE_DOUBLE(name, Result, parameters, value) KS_IF_DOUBLE(KS_DEFINE(name, Result, parameters, value))
// Defines both name and namef from an expression in the widest type.
#define KS_WIDE1(name, value)                           \
  KS_FUNCTION ks_wide name(ks_wide x) { return value; } \
  KS_FUNCTION float name##f(float x) { return (float)name((ks_wide)x); }
#define KS_WIDE2(name, value)                                      \
  KS_FUNCTION ks_wide name(ks_wide x, ks_wide y) { return value; } \
  KS_FUNCTION float name##f(float x, float y) { return (float)name((ks_wide)x, (ks_wide)y); }
#define KS_WIDE3(name, value)                                                 \
  KS_FUNCTION ks_wide name(ks_wide x, ks_wide y, ks_wide z) { return value; } \
  KS_FUNCTION float name##f(float x, float y, float z) { return (float)name((ks_wide)x, (ks_wide)y, (ks_wide)z); }
#define KS_WIDE4(name, value)                                                            \
  KS_FUNCTION ks_wide name(ks_wide x, ks_wide y, ks_wide z, ks_wide w) { return value; } \
  KS_FUNCTION float name##f(float x, float y, float z, float w) {                        \
    return (float)name((ks_wide)x, (ks_wide)y, (ks_wide)z, (ks_wide)w);                  \
  }
#define KS_TO_LONG(name, rounding)                               \
  KS_FUNCTION long name(ks_wide x) { return (long)rounding(x); } \
  KS_FUNCTION long name##f(float x) { return (long)rounding(x); }

// @ ks_scaled_erfc
// Past 8, where erfc is near its underflow in float, Laplace's continued fraction has converged.
KS_FUNCTION ks_wide ks_scaled_erfc(ks_wide x) {
  if (!(x > 8)) return exp(x * x) * erfc(x);
  ks_wide tail = x;
  for (int k = 24; k > 0; --k) tail = x + (ks_wide)0.5f * k / tail;
  return (ks_wide)0.564189583547756286948 / tail;
}

// @ ks_inverse_erfc
// Newton's method on the logarithm of erfc, which is concave, so that it converges from any start.
KS_FUNCTION ks_wide ks_inverse_erfc(ks_wide y) {
  if (!(y > 0 && y < 2)) return y == 0 ? __builtin_huge_valf() : y == 2 ? -__builtin_huge_valf() : __builtin_nanf("");
  const ks_wide target = log(y > 1 ? 2 - y : y);
  ks_wide x = sqrt(-target);
  for (int i = 0; i < 7; ++i) {
    const ks_wide scaled = ks_scaled_erfc(x);
    x += (log(scaled) - x * x - target) * scaled * (ks_wide)0.886226925452758013649;
  }
  return y > 1 ? -x : x;
}

// @ ks_inverse_erf
KS_FUNCTION ks_wide ks_inverse_erf(ks_wide y) {
  if (!(fabs(y) < 0.5f)) return copysign(ks_inverse_erfc(1 - fabs(y)), y);
  ks_wide x = y * (ks_wide)0.886226925452758013649;
  for (int i = 0; i < 5; ++i) x -= (erf(x) - y) * exp(x * x) * (ks_wide)0.886226925452758013649;
  return x;
}

KS_WIDE1(erfcx, ks_scaled_erfc(x));
KS_WIDE1(erfinv, ks_inverse_erf(x));
KS_WIDE1(erfcinv, fabs(1 - x) < 0.5f ? ks_inverse_erf(1 - x) : ks_inverse_erfc(x));
KS_WIDE1(normcdf, erfc(x*(ks_wide)-0.707106781186547524401) / 2);
KS_WIDE1(normcdfinv, (ks_wide)-1.41421356237309504880 * erfcinv(2 * x));
KS_WIDE1(rcbrt, 1 / cbrt(x));
KS_WIDE1(nearbyint, rint(x));
KS_WIDE2(rhypot, 1 / hypot(x, y));
KS_WIDE3(norm3d, hypot(hypot(x, y), z));
KS_WIDE3(rnorm3d, 1 / norm3d(x, y, z));
KS_WIDE4(norm4d, hypot(hypot(x, y), hypot(z, w)));
KS_WIDE4(rnorm4d, 1 / norm4d(x, y, z, w));
KS_TO_LONG(lrint, rint);
KS_TO_LONG(llrint, rint);
KS_TO_LONG(lround, round);
KS_TO_LONG(llround, round);
KS_DEFINE(labs, long, (long x), x < 0 ? -x : x);
KS_DEFINE(llabs, long, (long x), x < 0 ? -x : x);
KS_DEFINE(fdividef, float, (float x, float y), x / y);
KS_DEFINE(__fdividef, float, (float x, float y), x / y);
KS_DEFINE(__powf, float, (float x, float y), powf(x, y));
KS_DEFINE(__saturatef, float, (float x), x > 0 ? (x < 1 ? x : 1) : 0);

// @ __sincosf
#define __sincosf sincosf

// @ ks_rounded*
// A volatile value is rounded, and so cannot be fused into the next operation.
KS_FUNCTION float ks_roundedf(volatile float x) { return x; }
KS_FUNCTION ks_wide ks_rounded(volatile ks_wide x) { return x; }

KS_DEFINE(__fadd_rn, float, (float x, float y), ks_roundedf(ks_roundedf(x) + ks_roundedf(y)));
KS_DEFINE(__fsub_rn, float, (float x, float y), __fadd_rn(x, -y));
KS_DEFINE(__fmul_rn, float, (float x, float y), ks_roundedf(x* y));
KS_DEFINE(__fdiv_rn, float, (float x, float y), x / y);
KS_DEFINE(__fmaf_rn, float, (float x, float y, float z), fmaf(x, y, z));
KS_DEFINE(__frcp_rn, float, (float x), 1 / x);
KS_DEFINE(__fsqrt_rn, float, (float x), sqrtf(x));
KS_DEFINE(__frsqrt_rn, float, (float x), (float)(1 / sqrt((ks_wide)x)));
KS_DEFINE_DOUBLE(__dadd_rn, double, (double x, double y), ks_rounded(ks_rounded(x) + ks_rounded(y)));
KS_DEFINE_DOUBLE(__dsub_rn, double, (double x, double y), __dadd_rn(x, -y));
KS_DEFINE_DOUBLE(__dmul_rn, double, (double x, double y), ks_rounded(x* y));
KS_DEFINE_DOUBLE(__ddiv_rn, double, (double x, double y), x / y);
KS_DEFINE_DOUBLE(__fma_rn, double, (double x, double y, double z), fma(x, y, z));
KS_DEFINE_DOUBLE(__drcp_rn, double, (double x), 1 / x);
KS_DEFINE_DOUBLE(__dsqrt_rn, double, (double x), sqrt(x));
KS_DEFINE_DOUBLE(__double2float_rn, float, (double x), (float)x);
KS_DEFINE_DOUBLE(__int2double_rn, double, (int x), x);
KS_DEFINE_DOUBLE(__uint2double_rn, double, (unsigned x), x);
KS_DEFINE_DOUBLE(__ll2double_rn, double, (long x), (double)x);
KS_DEFINE_DOUBLE(__ull2double_rn, double, (unsigned long x), (double)x);
KS_DEFINE_DOUBLE(__double2hiint, int, (double x), (int)(__double_as_longlong(x) >> 32));
KS_DEFINE_DOUBLE(__double2loint, int, (double x), (int)__double_as_longlong(x));
KS_DEFINE_DOUBLE(__hiloint2double, double, (int high, int low),
                 __longlong_as_double((unsigned long)high << 32 | (unsigned)low));
KS_DEFINE(__int2float_rn, float, (int x), (float)x);
KS_DEFINE(__uint2float_rn, float, (unsigned x), (float)x);
KS_DEFINE(__ll2float_rn, float, (long x), (float)x);
KS_DEFINE(__ull2float_rn, float, (unsigned long x), (float)x);

// @ __float2int* __float2uint* __float2ll* __float2ull* __double2int* __double2uint* __double2ll* __double2ull*
// These saturate, as the hardware does.
#define KS_TO_INTEGER(name, From, To, least, most, rounding)                                                   \
  KS_FUNCTION To name(From x) {                                                                                \
    return x != x ? 0 : x <= (From)(least) ? (least) : rounding(x) >= (From)(most) ? (most) : (To)rounding(x); \
  }
#define KS_ROUNDINGS(name, From, To, least, most)        \
  KS_TO_INTEGER(name##_rn, From, To, least, most, rint)  \
  KS_TO_INTEGER(name##_rz, From, To, least, most, trunc) \
  KS_TO_INTEGER(name##_ru, From, To, least, most, ceil) KS_TO_INTEGER(name##_rd, From, To, least, most, floor)
#define KS_TO_INTEGERS(From)                                                               \
  KS_ROUNDINGS(__##From##2int, From, int, -2147483647 - 1, 2147483647)                     \
  KS_ROUNDINGS(__##From##2uint, From, unsigned, 0u, ~0u)                                   \
  KS_ROUNDINGS(__##From##2ll, From, long, -9223372036854775807L - 1, 9223372036854775807L) \
  KS_ROUNDINGS(__##From##2ull, From, unsigned long, 0ul, ~0ul)
#define KS_ALL_TO_INTEGERS \
  KS_TO_INTEGERS(float);   \
  KS_IF_DOUBLE(KS_TO_INTEGERS(double))
KS_ALL_TO_INTEGERS;

KS_DEFINE(__mul24, int, (int x, int y),
          (int)((unsigned)((int)((unsigned)x << 8) >> 8) * (unsigned)((int)((unsigned)y << 8) >> 8)));
KS_DEFINE(__umul24, unsigned, (unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff));
KS_DEFINE(__mulhi, int, (int x, int y), (int)((long)x* y >> 32));
KS_DEFINE(__umulhi, unsigned, (unsigned x, unsigned y), (unsigned)((unsigned long)x* y >> 32));
KS_DEFINE(__ffs, int, (unsigned x), 32 - __clz(x & -x));
KS_DEFINE(__ffsll, int, (unsigned long x), 64 - __clzll(x & -x));
KS_DEFINE(__sad, unsigned, (int x, int y, unsigned z), z + (x > y ? (unsigned)x - y : (unsigned)y - x));
KS_DEFINE(__usad, unsigned, (unsigned x, unsigned y, unsigned z), z + (x > y ? x - y : y - x));
KS_DEFINE(__funnelshift_l, unsigned, (unsigned low, unsigned high, unsigned n),
          (unsigned)((((unsigned long)high << 32 | low) << (n & 31)) >> 32));
KS_DEFINE(__funnelshift_r, unsigned, (unsigned low, unsigned high, unsigned n),
          (unsigned)(((unsigned long)high << 32 | low) >> (n & 31)));
KS_DEFINE(umin, unsigned, (unsigned x, unsigned y), x < y ? x : y);
KS_DEFINE(umax, unsigned, (unsigned x, unsigned y), x > y ? x : y);

// @ __brev __brevll
KS_FUNCTION unsigned long __brevll(unsigned long x) {
  unsigned long mask = ~0ul;
  for (int width = 32; width > 0; width /= 2) {
    mask ^= mask << width;
    x = (x >> width & mask) | (x << width & ~mask);
  }
  return x;
}
KS_FUNCTION unsigned __brev(unsigned x) { return (unsigned)(__brevll(x) >> 32); }

// @ __byte_perm
KS_FUNCTION unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= (unsigned)(((unsigned long)y << 32 | x) >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

// @ cuC* cuFloatComplex cuDoubleComplex make_cu*
// Division scales by the larger part of the divisor, so that its square cannot overflow.
#define KS_COMPLEX(C, T, f, make)                                                                       \
  KS_FUNCTION C make_##C(T x, T y) { return make(x, y); }                                               \
  KS_FUNCTION T cuCreal##f(C a) { return a.x; }                                                         \
  KS_FUNCTION T cuCimag##f(C a) { return a.y; }                                                         \
  KS_FUNCTION T cuCabs##f(C a) { return hypot(a.x, a.y); }                                              \
  KS_FUNCTION C cuConj##f(C a) { return make(a.x, -a.y); }                                              \
  KS_FUNCTION C cuCadd##f(C a, C b) { return make(a.x + b.x, a.y + b.y); }                              \
  KS_FUNCTION C cuCsub##f(C a, C b) { return make(a.x - b.x, a.y - b.y); }                              \
  KS_FUNCTION C cuCmul##f(C a, C b) { return make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }      \
  KS_FUNCTION C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }                      \
  KS_FUNCTION C cuCdiv##f(C a, C b) {                                                                   \
    const T scale = fmax(fabs(b.x), fabs(b.y)), x = b.x / scale, y = b.y / scale, norm = x * x + y * y; \
    return make((a.x * x + a.y * y) / norm / scale, (a.y * x - a.x * y) / norm / scale);                \
  }
typedef KS_VECTOR(float2) cuFloatComplex, cuComplex;
#define KS_SINGLE_COMPLEX KS_COMPLEX(cuFloatComplex, float, f, make_float2)
KS_SINGLE_COMPLEX;
#define make_cuComplex make_cuFloatComplex

// @ cuDoubleComplex make_cuDoubleComplex cuCreal cuCimag cuCabs cuConj cuCadd cuCsub cuCmul cuCfma cuCdiv
// @ cuComplexDoubleToFloat cuComplexFloatToDouble
typedef KS_VECTOR(double2) cuDoubleComplex;
#define KS_DOUBLE_COMPLEX KS_COMPLEX(cuDoubleComplex, double, , make_double2)
KS_DOUBLE_COMPLEX;
KS_FUNCTION cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
KS_FUNCTION cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2((float)a.x, (float)a.y); }

// CUDA's built-ins in OpenCL C, which has no variadic macros.
#define KS_FUNCTION static inline
#define KS_OVERLOAD static inline __attribute__((overloadable))
#define KS_VECTOR(name) ks_u_##name
#ifdef cl_khr_fp64
#define KS_IF_DOUBLE(code) code
typedef double ks_wide;
#else
#define KS_IF_DOUBLE(code)
typedef float ks_wide;
#endif
// What C++ refuses must not slip through as C.
#pragma clang diagnostic error "-Wincompatible-pointer-types"
#pragma clang diagnostic error "-Wimplicit-function-declaration"
#pragma clang diagnostic error "-Wint-conversion"
// Nor must C warn of what C++ takes as it is.
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

// @ threadIdx blockIdx blockDim gridDim dim3
typedef KS_VECTOR(uint3) dim3;
#define KS_INDEX(query) make_uint3(query(0), query(1), query(2))
#define threadIdx KS_INDEX(get_local_id)
#define blockIdx KS_INDEX(get_group_id)
#define blockDim KS_INDEX(get_local_size)
#define gridDim KS_INDEX(get_num_groups)

// @ __syncthreads __threadfence* warpSize __ldg assert
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define __threadfence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define __threadfence_block __threadfence
#define __threadfence_system __threadfence
#define warpSize 32
#define __ldg(p) (*(p))
#define assert(condition) ((condition) ? 0 : printf("assertion failed at %s:%d\n", __FILE__, __LINE__))

// @ memcpy memset
#define memcpy __builtin_memcpy
#define memset __builtin_memset

// @ KS_REAL KS_CALL1 KS_CALL2 KS_CALL3
// The floating type in which C++ would work out a call.
KS_OVERLOAD float ks_real(float x) { return x; }
#define KS_WIDENS(T) \
  KS_OVERLOAD ks_wide ks_real(T x) { return x; }
#define KS_ALL_WIDEN \
  KS_WIDENS(int);    \
  KS_WIDENS(uint);   \
  KS_WIDENS(long);   \
  KS_WIDENS(ulong);  \
  KS_IF_DOUBLE(KS_WIDENS(double))
KS_ALL_WIDEN;
#define KS_REAL(x) __typeof__(ks_real(x))
#define KS_CALL1(f, a) f(ks_real(a))
#define KS_CALL2(f, a, b) f((KS_REAL((a) + (b)))(a), (KS_REAL((a) + (b)))(b))
#define KS_CALL3(f, a, b, c) \
  f((KS_REAL((a) + (b) + (c)))(a), (KS_REAL((a) + (b) + (c)))(b), (KS_REAL((a) + (b) + (c)))(c))

// @ ks_min ks_max ks_abs
#define KS_ORDERED(T, smaller, larger, magnitude)              \
  KS_OVERLOAD T ks_smaller(T a, T b) { return smaller(a, b); } \
  KS_OVERLOAD T ks_larger(T a, T b) { return larger(a, b); }   \
  KS_OVERLOAD T ks_abs(T a) { return magnitude(a); }
#define KS_ALL_ORDERED                 \
  KS_ORDERED(int, min, max, abs);      \
  KS_ORDERED(uint, min, max, abs);     \
  KS_ORDERED(long, min, max, abs);     \
  KS_ORDERED(ulong, min, max, abs);    \
  KS_ORDERED(float, fmin, fmax, fabs); \
  KS_IF_DOUBLE(KS_ORDERED(double, fmin, fmax, fabs))
KS_ALL_ORDERED;
#define ks_min(a, b) ks_smaller((__typeof__((a) + (b)))(a), (__typeof__((a) + (b)))(b))
#define ks_max(a, b) ks_larger((__typeof__((a) + (b)))(a), (__typeof__((a) + (b)))(b))

// @ ks_is* ks_signbit
#define ks_isnan(x) KS_CALL1(isnan, x)
#define ks_isinf(x) KS_CALL1(isinf, x)
#define ks_isfinite(x) KS_CALL1(isfinite, x)
#define ks_signbit(x) KS_CALL1(signbit, x)

// @ ks_sincos* sincosf sincospif ks_frexp frexpf ks_modf modff ks_ldexp ldexpf ks_scalbn scalbnf ks_remquo remquof
// Results go through private variables, so that the pointers may be to any memory.
#define ks_sincos(x, s, c)     \
  ({                           \
    KS_REAL(x) ks_angle = (x); \
    *(s) = sin(ks_angle);      \
    *(c) = cos(ks_angle);      \
  })
#define ks_sincospi(x, s, c)   \
  ({                           \
    KS_REAL(x) ks_angle = (x); \
    *(s) = sinpi(ks_angle);    \
    *(c) = cospi(ks_angle);    \
  })
#define ks_frexp(x, e)                                \
  ({                                                  \
    int ks_part;                                      \
    KS_REAL(x) ks_rest = frexp(ks_real(x), &ks_part); \
    *(e) = ks_part;                                   \
    ks_rest;                                          \
  })
#define ks_modf(x, w)                                         \
  ({                                                          \
    KS_REAL(x) ks_part, ks_rest = modf(ks_real(x), &ks_part); \
    *(w) = ks_part;                                           \
    ks_rest;                                                  \
  })
#define ks_remquo(x, y, q)                                        \
  ({                                                              \
    int ks_part;                                                  \
    KS_REAL((x) + (y)) ks_rest = (x);                             \
    ks_rest = remquo(ks_rest, (KS_REAL((x) + (y)))(y), &ks_part); \
    *(q) = ks_part;                                               \
    ks_rest;                                                      \
  })
#define ks_ldexp(x, e) ldexp(ks_real(x), (int)(e))
#define ks_scalbn ks_ldexp
#define sincosf(x, s, c) ks_sincos((float)(x), s, c)
#define sincospif(x, s, c) ks_sincospi((float)(x), s, c)
#define frexpf(x, e) ks_frexp((float)(x), e)
#define modff(x, w) ks_modf((float)(x), w)
#define remquof(x, y, q) ks_remquo((float)(x), (float)(y), q)
#define ldexpf(x, e) ks_ldexp((float)(x), e)
#define scalbnf ldexpf

// @ KS_FLOAT1 KS_FLOAT2 KS_FAST1
#define KS_FLOAT1(name) \
  KS_FUNCTION float name##f(float x) { return name(x); }
#define KS_FLOAT2(name) \
  KS_FUNCTION float name##f(float x, float y) { return name(x, y); }
#define KS_FAST1(name, function) \
  KS_FUNCTION float name(float x) { return function(x); }
KS_FLOAT1(acos);
KS_FLOAT1(acosh);
KS_FLOAT1(asin);
KS_FLOAT1(asinh);
KS_FLOAT1(atan);
KS_FLOAT1(atanh);
KS_FLOAT1(cbrt);
KS_FLOAT1(ceil);
KS_FLOAT1(cos);
KS_FLOAT1(cosh);
KS_FLOAT1(cospi);
KS_FLOAT1(erf);
KS_FLOAT1(erfc);
KS_FLOAT1(exp);
KS_FLOAT1(exp2);
KS_FLOAT1(exp10);
KS_FLOAT1(expm1);
KS_FLOAT1(fabs);
KS_FLOAT1(floor);
KS_FLOAT1(lgamma);
KS_FLOAT1(log);
KS_FLOAT1(log2);
KS_FLOAT1(log10);
KS_FLOAT1(log1p);
KS_FLOAT1(logb);
KS_FLOAT1(rint);
KS_FLOAT1(round);
KS_FLOAT1(rsqrt);
KS_FLOAT1(sin);
KS_FLOAT1(sinh);
KS_FLOAT1(sinpi);
KS_FLOAT1(sqrt);
KS_FLOAT1(tan);
KS_FLOAT1(tanh);
KS_FLOAT1(tgamma);
KS_FLOAT1(trunc);
KS_FLOAT2(atan2);
KS_FLOAT2(copysign);
KS_FLOAT2(fdim);
KS_FLOAT2(fmax);
KS_FLOAT2(fmin);
KS_FLOAT2(fmod);
KS_FLOAT2(hypot);
KS_FLOAT2(nextafter);
KS_FLOAT2(pow);
KS_FLOAT2(remainder);
KS_FAST1(__sinf, native_sin);
KS_FAST1(__cosf, native_cos);
KS_FAST1(__tanf, native_tan);
KS_FAST1(__expf, native_exp);
KS_FAST1(__exp10f, native_exp10);
KS_FAST1(__logf, native_log);
KS_FAST1(__log2f, native_log2);
KS_FAST1(__log10f, native_log10);

// @ fmaf ilogbf
KS_FUNCTION float fmaf(float x, float y, float z) { return fma(x, y, z); }
KS_FUNCTION int ilogbf(float x) { return ilogb(x); }

// @ __float_as_* __int_as_* __uint_as_* __double_as_* __longlong_as_*
#define __float_as_int(x) as_int((float)(x))
#define __float_as_uint(x) as_uint((float)(x))
#define __int_as_float(x) as_float((int)(x))
#define __uint_as_float(x) as_float((uint)(x))
#define __double_as_longlong(x) as_long((double)(x))
#define __longlong_as_double(x) as_double((long)(x))

// @ ks_rounded*
// NVIDIA's compiler fuses through a volatile value.
#pragma OPENCL FP_CONTRACT OFF

// @ __popc __popcll __clz __clzll __mul64hi __umul64hi
KS_FUNCTION int __popc(uint x) { return popcount(x); }
KS_FUNCTION int __popcll(ulong x) { return popcount(x); }
KS_FUNCTION int __clz(uint x) { return clz(x); }
KS_FUNCTION int __clzll(ulong x) { return clz(x); }
KS_FUNCTION long __mul64hi(long x, long y) { return mul_hi(x, y); }
KS_FUNCTION ulong __umul64hi(ulong x, ulong y) { return mul_hi(x, y); }

// @ ks_u___half __half2float __float2half*
// A struct, so that arithmetic on a half is an error and not arithmetic on its bits.
typedef struct {
  ushort bits;
} ks_u___half;
KS_FUNCTION float __half2float(ks_u___half h) { return vload_half(0, (const half*)&h.bits); }
KS_FUNCTION ks_u___half __float2half(float x) {
  ks_u___half h;
  vstore_half_rte(x, 0, (half*)&h.bits);
  return h;
}
#define __float2half_rn __float2half

// @ ks_half_bits ks_half_value
#define KS_HALF_BITS(T)                  \
  KS_OVERLOAD ushort ks_half_bits(T x) { \
    ushort bits;                         \
    vstore_half_rte(x, 0, (half*)&bits); \
    return bits;                         \
  }
#define KS_ALL_HALF_BITS \
  KS_HALF_BITS(float);   \
  KS_IF_DOUBLE(KS_HALF_BITS(double))
KS_ALL_HALF_BITS;
KS_FUNCTION float ks_half_value(ushort bits) { return vload_half(0, (const half*)&bits); }

// @ ks_u_half
typedef ks_u___half ks_u_half;

// @ atomic*
#if defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define KS_IF_WIDE_ATOMICS(code) code
#else
#define KS_IF_WIDE_ATOMICS(code)
#endif
// Each has overloads for global and for shared memory, and where needed for either.
#define KS_NATIVE(space, T, name, function) \
  KS_OVERLOAD T name(volatile space T* p, T v) { return function(p, v); }
#define KS_BY_SWAP(space, T, Bits, swap, name, updated)                                \
  KS_OVERLOAD T name(volatile space T* p, T v) {                                       \
    for (Bits seen = *(volatile space Bits*)p;;) {                                     \
      const T old = as_##T(seen);                                                      \
      const Bits found = swap((volatile space Bits*)p, seen, as_##Bits((T)(updated))); \
      if (found == seen) return old;                                                   \
      seen = found;                                                                    \
    }                                                                                  \
  }
#ifdef KS_GENERIC_POINTERS
#define KS_EITHER(T, name)                                                                                  \
  KS_OVERLOAD T name(volatile T* p, T v) {                                                                  \
    __local T* shared = to_local((T*)p);                                                                    \
    return shared ? name((volatile __local T*)shared, v) : name((volatile __global T*)to_global((T*)p), v); \
  }
#else
#define KS_EITHER(T, name)
#endif
#define KS_BOTH_NATIVE(T, name, function) \
  KS_NATIVE(__global, T, name, function) KS_NATIVE(__local, T, name, function) KS_EITHER(T, name)
#define KS_BOTH_BY_SWAP(T, Bits, swap, name, updated) \
  KS_BY_SWAP(__global, T, Bits, swap, name, updated)  \
  KS_BY_SWAP(__local, T, Bits, swap, name, updated) KS_EITHER(T, name)
#define KS_INTEGER_ATOMIC(name, function, updated)                             \
  KS_BOTH_NATIVE(int, name, function)                                          \
  KS_BOTH_NATIVE(uint, name, function)                                         \
  KS_IF_WIDE_ATOMICS(KS_BOTH_BY_SWAP(long, ulong, atom_cmpxchg, name, updated) \
                         KS_BOTH_BY_SWAP(ulong, ulong, atom_cmpxchg, name, updated))
#define KS_ANY_ATOMIC(name, function, wide_function, updated)                                       \
  KS_BOTH_NATIVE(int, name, function)                                                               \
  KS_BOTH_NATIVE(uint, name, function)                                                              \
  KS_IF_WIDE_ATOMICS(KS_BOTH_NATIVE(ulong, name, wide_function)                                     \
                         KS_IF_DOUBLE(KS_BOTH_BY_SWAP(double, ulong, atom_cmpxchg, name, updated))) \
  KS_BOTH_BY_SWAP(float, uint, atomic_cmpxchg, name, updated)
#define KS_COUNTER_ATOMIC(name, updated) KS_BOTH_BY_SWAP(uint, uint, atomic_cmpxchg, name, updated)
#define KS_SWAP(space, T, name, function) \
  KS_OVERLOAD T name(volatile space T* p, T expected, T v) { return function(p, expected, v); }
#define KS_SWAPS(name)                          \
  KS_SWAP(__global, int, name, atomic_cmpxchg)  \
  KS_SWAP(__local, int, name, atomic_cmpxchg)   \
  KS_SWAP(__global, uint, name, atomic_cmpxchg) \
  KS_SWAP(__local, uint, name, atomic_cmpxchg)  \
  KS_IF_WIDE_ATOMICS(KS_SWAP(__global, ulong, name, atom_cmpxchg) KS_SWAP(__local, ulong, name, atom_cmpxchg))
KS_ANY_ATOMIC(atomicAdd, atomic_add, atom_add, old + v);
KS_ANY_ATOMIC(atomicExch, atomic_xchg, atom_xchg, v);
KS_INTEGER_ATOMIC(atomicSub, atomic_sub, old - v);
KS_INTEGER_ATOMIC(atomicMin, atomic_min, min(old, v));
KS_INTEGER_ATOMIC(atomicMax, atomic_max, max(old, v));
KS_INTEGER_ATOMIC(atomicAnd, atomic_and, old& v);
KS_INTEGER_ATOMIC(atomicOr, atomic_or, old | v);
KS_INTEGER_ATOMIC(atomicXor, atomic_xor, old ^ v);
KS_COUNTER_ATOMIC(atomicInc, old >= v ? 0 : old + 1);
KS_COUNTER_ATOMIC(atomicDec, old == 0 || old > v ? v : old - 1);
KS_SWAPS(atomicCAS);

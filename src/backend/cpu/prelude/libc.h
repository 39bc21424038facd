// What kernels use of the C library, declared here since its headers would take longer to compile than a kernel.
// With the simd attribute, g++ calls glibc's vector math from a vectorized loop.
#if KS_VECTOR_MATH >= 1
#define KS_SIMD1 __attribute__((simd("notinbranch")))
#else
#define KS_SIMD1
#endif
#if KS_VECTOR_MATH >= 2
#define KS_SIMD2 KS_SIMD1
#else
#define KS_SIMD2
#endif
#define KS_LIBM1(name, simd)                    \
  extern "C" simd double name(double) noexcept; \
  extern "C" simd float name##f(float) noexcept
#define KS_LIBM2(name, simd)                            \
  extern "C" simd double name(double, double) noexcept; \
  extern "C" simd float name##f(float, float) noexcept
namespace std {}
namespace ks_device {}
using namespace ks_device;
extern "C" {
__attribute__((visibility("default"))) const ks_host_calls* ks_host;
}

KS_LIBM1(sin, KS_SIMD1);
KS_LIBM1(cos, KS_SIMD1);
KS_LIBM1(exp, KS_SIMD1);
KS_LIBM1(log, KS_SIMD1);
KS_LIBM1(acos, KS_SIMD2);
KS_LIBM1(acosh, KS_SIMD2);
KS_LIBM1(asin, KS_SIMD2);
KS_LIBM1(asinh, KS_SIMD2);
KS_LIBM1(atan, KS_SIMD2);
KS_LIBM1(atanh, KS_SIMD2);
KS_LIBM1(cbrt, KS_SIMD2);
KS_LIBM1(cosh, KS_SIMD2);
KS_LIBM1(erf, KS_SIMD2);
KS_LIBM1(erfc, KS_SIMD2);
KS_LIBM1(exp10, KS_SIMD2);
KS_LIBM1(exp2, KS_SIMD2);
KS_LIBM1(expm1, KS_SIMD2);
KS_LIBM1(log10, KS_SIMD2);
KS_LIBM1(log1p, KS_SIMD2);
KS_LIBM1(log2, KS_SIMD2);
KS_LIBM1(sinh, KS_SIMD2);
KS_LIBM1(tan, KS_SIMD2);
KS_LIBM1(tanh, KS_SIMD2);
KS_LIBM2(pow, KS_SIMD1);
KS_LIBM2(atan2, KS_SIMD2);
KS_LIBM2(hypot, KS_SIMD2);

// @ printf
extern "C" int printf(const char*, ...);
// @ malloc free
extern "C" void* malloc(unsigned long) noexcept;
extern "C" void free(void*) noexcept;
// @ memcpy memset
extern "C" void* memcpy(void*, const void*, unsigned long) noexcept;
extern "C" void* memset(void*, int, unsigned long) noexcept;

// `real` is the type of the points, and `ks_exact` the most exact one of the device.
#if KS_DOUBLE
typedef double real;
typedef double2 real2;
typedef double3 real3;
typedef double4 real4;
#define KS_EPSILON DBL_EPSILON
#define KS_SMALLEST DBL_MIN
#define KS_LARGEST DBL_MAX
#define KS_SIGN_BIT(x) (unsigned)((unsigned long long)__double_as_longlong(x) >> 63)
#else
typedef float real;
typedef float2 real2;
typedef float3 real3;
typedef float4 real4;
#define KS_EPSILON FLT_EPSILON
#define KS_SMALLEST FLT_MIN
#define KS_LARGEST FLT_MAX
#define KS_SIGN_BIT(x) (__float_as_uint(x) >> 31)
#endif

#if KS_HAS_DOUBLE
typedef double ks_exact;
#define KS_EXACT_EPSILON DBL_EPSILON
#define KS_PLUS(a, b) __dadd_rn(a, b)
#define KS_TIMES(a, b) __dmul_rn(a, b)
#else
typedef float ks_exact;
#define KS_EXACT_EPSILON FLT_EPSILON
#define KS_PLUS(a, b) __fadd_rn(a, b)
#define KS_TIMES(a, b) __fmul_rn(a, b)
#endif

// A coordinate that is more periods out is wrapped even for the exact formula, whose rounding grows with it.
#define KS_MOST_PERIODS (KS_DOUBLE ? 512 : KS_HAS_DOUBLE ? 1 << 26 : 2)

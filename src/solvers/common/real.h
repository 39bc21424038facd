// `real` is the type of the arithmetic.
#if KS_DOUBLE
typedef double real;
typedef double4 real4;
#define KS_EPSILON DBL_EPSILON
#else
typedef float real;
typedef float4 real4;
#define KS_EPSILON FLT_EPSILON
#endif

// The host compiler must see the constants that callers pass, as those for GPUs do.
#ifdef KS_ON_CPU
#define __forceinline__ __attribute__((always_inline)) inline
#endif

#define KS_THREAD_INDEX ((long long)blockIdx.x * blockDim.x + threadIdx.x)

// Where a run's vectors lie. Those of a small model are registers. Those of a large one are in global memory, with
// KS_STRIDE runs side by side.
#if KS_LARGE
#define KS_VECTOR(name, count) KS_GLOBAL real* name
#define KS_REALS KS_GLOBAL real* __restrict__
#define KS_AT(vector, i) (vector)[(i) * KS_STRIDE]
#define KS_PLACE(vector, count, spare) (vector = spare, spare += (count) * KS_STRIDE)
#define KS_FUNCTION __device__ __noinline__
#else
#define KS_VECTOR(name, count) real name[(count) > 0 ? (count) : 1]
#define KS_REALS real*
#define KS_AT(vector, i) (vector)[i]
#define KS_PLACE(vector, count, spare)
#define KS_FUNCTION __device__ __forceinline__
#endif

#define KS_INLINE __device__ __forceinline__
#define KS_FEW(name, count) real name[(count) > 0 ? (count) : 1]

#if defined(KS_ON_CUDA) && !KS_LARGE
#define KS_EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#else
#define KS_EACH(i, count) for (int i = 0; i < (count); ++i)
#endif

#if KS_DOUBLE
#define KS_EPSILON 0x1p-52
#define KS_TINY 1e-300
#else
#define KS_EPSILON 0x1p-23f
#define KS_TINY 1e-37f
#endif

KS_INLINE bool ks_is_finite(real x) { return fabs(x) < (real)INFINITY; }

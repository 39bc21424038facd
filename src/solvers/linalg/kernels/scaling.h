// A matrix is scaled by a power of two, so that its largest entry is near 2^KS_TOP. Squares of entries then neither
// overflow nor, unless they are below KS_FLOOR, lose digits.
#if KS_IS_SVD
#define KS_TOP (KS_DOUBLE ? 150 : 40)
#else
#define KS_TOP 0
#endif
#if KS_DOUBLE
#define KS_FLOOR 0x1p-300
#else
#define KS_FLOOR 0x1p-90f
#endif

__device__ inline int ks_shift(real peak) { return peak > 0 && isfinite(peak) ? KS_TOP - ilogb(peak) : 0; }

// Dividing 64 bits takes many times as long.
__device__ inline long long ks_quotient(long long a, long long b) {
  return (a | b) >> 32 == 0 ? (unsigned)a / (unsigned)b : a / b;
}

// `group` matrices, a power of two, are interleaved. Each has `size` numbers.
__device__ inline long long ks_packed_start(long long matrix, int group, long long size) {
  return (matrix & -group) * size + (matrix & (group - 1));
}

// Each lowers *first to the position of an element that differs, counted in units of 2^shift.
#define KS_COMPARE(name, Stored, Number, differs)                                                                  \
  __global__ void name(const Stored* got, const Stored* right, long long count, Number tolerance, Number absolute, \
                       int shift, unsigned* first) {                                                               \
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;                                          \
    if (i < count && differs(got[i], right[i], tolerance, absolute) && *first > i >> shift)                        \
      atomicMin(first, (unsigned)(i >> shift));                                                                    \
  }

#define KS_UNEQUAL(a, b, tolerance, absolute) (a != b)
// An infinity must be the same one, and a NaN must be a NaN.
#define KS_FAR(a, b, tolerance, absolute) \
  (isfinite(b) ? !(fabs(a - b) <= tolerance * fabs(b) + absolute) : a != b && !(isnan(a) && isnan(b)))

KS_COMPARE(ks_compare_bytes, unsigned char, float, KS_UNEQUAL)
KS_COMPARE(ks_compare_floats, float, float, KS_FAR)
#if KS_HAS_DOUBLE
KS_COMPARE(ks_compare_doubles, double, double, KS_FAR)
#endif

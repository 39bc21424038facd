// Random numbers of the type `real` from the words of base/philox.h.

// Above 0 and below 1, and the same in both precisions.
inline real ks_uniform(unsigned word) { return ((real)(int)(word >> 9) + (real)0.5) * (real)(1.0 / (1 << 23)); }

// Above 0 and below 1, with all the digits of a `real`.
inline real ks_fine_uniform(unsigned high, unsigned low) {
#if KS_DOUBLE
  return ((real)high * 0x1p20 + (real)(int)(low >> 12) + 0.5) * 0x1p-52;
#else
  return ks_uniform(high);
#endif
}

inline real ks_normal(unsigned first, unsigned second) {
  const real fine = ((real)(int)(first >> 1) + (real)0.5) * (real)(1.0 / 2147483648.0);
  return sqrt(-2 * log(fine)) * cos((real)(2 * M_PI) * ks_uniform(second));
}

// What the kernels use on a CPU.
#ifdef KS_ON_CPU
#define KS_FETCH(address, writes) __builtin_prefetch(address, writes)
#else
#define KS_FETCH(address, writes)
#endif

// The sign bits of 32 numbers. Compilers vectorize signs where they would not comparisons, but miss the one instruction
// that x86 has for this.
inline unsigned ks_signs(const real* values) {
  unsigned signs = 0;
#if defined(KS_ON_CPU) && KS_HAS_AVX
  typedef real lanes __attribute__((vector_size(32), aligned(sizeof(real))));
  for (int k = 0; k < 32; k += 32 / sizeof(real)) {
#if KS_DOUBLE
    signs |= (unsigned)__builtin_ia32_movmskpd256(*(const lanes*)(values + k)) << k;
#else
    signs |= (unsigned)__builtin_ia32_movmskps256(*(const lanes*)(values + k)) << k;
#endif
  }
#else
  for (int k = 0; k < 32; ++k) signs |= KS_SIGN_BIT(values[k]) << k;
#endif
  return signs;
}

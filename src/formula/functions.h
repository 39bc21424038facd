// What emitted formulas call besides the math library. It needs the type `real`, KS_DOUBLE and KS_QUICK, which lets
// float32 on CUDA use the hardware's reciprocal and exponential: 2 units in the last place, and no subnormals.

#define ks_truth(condition) ((condition) ? (real)1 : (real)0)

#if KS_QUICK && !KS_DOUBLE && defined(KS_ON_CUDA)
inline real ks_divide(real x, real y) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(y));
  return x * y;
}
inline real ks_exp2(real x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#else
inline real ks_divide(real x, real y) { return x / y; }
inline real ks_exp2(real x) { return exp2(x); }
#endif

// (exp(x) - 1) / x and its reciprocal. In float32 a short series near 0 is quicker than expm1.
#if KS_DOUBLE
inline real ks_exprel(real x) {
  const real ratio = expm1(x) / x;
  return x == 0 ? (real)1 : x > 720 ? (real)INFINITY : ratio;
}
inline real ks_over_exprel(real x) {
  const real ratio = x / expm1(x);
  return x == 0 ? (real)1 : ratio;
}
#else
inline real ks_exprel(real x) {
  const real series = 1 + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24 + x * (1.0f / 120 + x * (1.0f / 720)))));
  const real ratio = ks_divide(ks_exp2(1.44269504f * x) - 1, x);
  return fabs(x) < 0.25f ? series : ratio;
}
inline real ks_over_exprel(real x) {
  const real series = 1 + x * (-0.5f + x * (1.0f / 12 - x * x * (1.0f / 720)));
  const real ratio = ks_divide(x, ks_exp2(1.44269504f * x) - 1);
  return fabs(x) < 0.3f ? series : ratio;
}
#endif

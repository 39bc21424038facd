// @ KS_MIXED
// NVRTC has the math library for float and for double. nvcc also takes integers, and a mixture.
#define KS_MIXED(name)                           \
  template <class... A, class R = ks_real<A...>> \
  __device__ __forceinline__ R name(A... a) {    \
    return name((R)a...);                        \
  }
KS_MIXED(acos);
KS_MIXED(acosh);
KS_MIXED(asin);
KS_MIXED(asinh);
KS_MIXED(atan);
KS_MIXED(atan2);
KS_MIXED(atanh);
KS_MIXED(cbrt);
KS_MIXED(ceil);
KS_MIXED(copysign);
KS_MIXED(cos);
KS_MIXED(cosh);
KS_MIXED(erf);
KS_MIXED(erfc);
KS_MIXED(exp);
KS_MIXED(exp2);
KS_MIXED(expm1);
KS_MIXED(fabs);
KS_MIXED(fdim);
KS_MIXED(floor);
KS_MIXED(fma);
KS_MIXED(fmax);
KS_MIXED(fmin);
KS_MIXED(fmod);
KS_MIXED(hypot);
KS_MIXED(lgamma);
KS_MIXED(log);
KS_MIXED(log10);
KS_MIXED(log1p);
KS_MIXED(log2);
KS_MIXED(pow);
KS_MIXED(remainder);
KS_MIXED(rint);
KS_MIXED(round);
KS_MIXED(rsqrt);
KS_MIXED(sin);
KS_MIXED(sinh);
KS_MIXED(sqrt);
KS_MIXED(tan);
KS_MIXED(tanh);
KS_MIXED(tgamma);
KS_MIXED(trunc);

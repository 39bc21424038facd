// SPH's smoothing kernels W(r, h), each with the integral 1 in KS_DIM dimensions. NAME_gradient is dW/dr divided by r,
// so that it times (dx, dy, dz) is the gradient at particle i. The formulas are in q = r / h.
#define KS_BY_DIM(one, two, three) ((real)(KS_DIM == 1 ? (one) : KS_DIM == 2 ? (two) : (three)))

// Apart from the rest, so that the compiler takes it out of the loop if h stays the same.
inline real ks_per_volume(real h) { return KS_BY_DIM(1 / h, 1 / h * (1 / h), 1 / h * (1 / h) * (1 / h)); }
inline real ks_per_area(real h) { return 1 / h * (1 / h); }

// Every particle meets itself, and a GPU takes a slow path for the root of 0.
inline real ks_root_of(real x) { return KS_GPU ? sqrt(x > 0 ? x : 1) * (x > 0) : sqrt(x); }

inline real ks_square(real x) { return x * x; }
inline real ks_cube(real x) { return x * x * x; }
inline real ks_fourth(real x) { return ks_square(x * x); }
inline real ks_fifth(real x) { return ks_fourth(x) * x; }
inline real ks_short_of(real edge, real q) { return KS_GPU ? KS_MAX(edge - q, 0) : (edge - q + fabs(edge - q)) / 2; }

#define KS_CUBIC KS_BY_DIM(1.0 / 6, 5 / (14 * M_PI), 1 / (4 * M_PI))

inline real cubic_spline(real r, real h) {
  const real q = r * (1 / h);
  return KS_CUBIC * ks_per_volume(h) * (ks_cube(ks_short_of(2, q)) - 4 * ks_cube(ks_short_of(1, q)));
}

inline real cubic_spline_gradient(real r, real h) {
  const real q = r * (1 / h), outer = -3 * ks_square(ks_short_of(2, q)) / KS_MAX(q, 1);
  return KS_CUBIC * ks_per_volume(h) * (q < 1 ? 9 * q - 12 : outer) * ks_per_area(h);
}

#define KS_QUINTIC KS_BY_DIM(1.0 / 120, 7 / (478 * M_PI), 1 / (120 * M_PI))

inline real quintic_spline(real r, real h) {
  const real q = r * (1 / h);
  return KS_QUINTIC * ks_per_volume(h) *
         (ks_fifth(ks_short_of(3, q)) - 6 * ks_fifth(ks_short_of(2, q)) + 15 * ks_fifth(ks_short_of(1, q)));
}

inline real quintic_spline_gradient(real r, real h) {
  const real q = r * (1 / h);
  const real outer = (30 * ks_fourth(ks_short_of(2, q)) - 5 * ks_fourth(ks_short_of(3, q))) / KS_MAX(q, 1);
  return KS_QUINTIC * ks_per_volume(h) * (q < 1 ? q * q * (120 - 50 * q) - 120 : outer) * ks_per_area(h);
}

#define KS_GAUSSIAN KS_BY_DIM(M_2_SQRTPI / 2, 1 / M_PI, M_2_SQRTPI / (2 * M_PI))

inline real gaussian(real r, real h) {
  const real q = r * (1 / h);
  return q < 3 ? KS_GAUSSIAN * ks_per_volume(h) * exp(-q * q) : 0;
}

inline real gaussian_gradient(real r, real h) { return -2 * gaussian(r, h) * ks_per_area(h); }

// Wendland's functions are written in u = q / 2 and t = 1 - u, and have forms of their own in one dimension.
#define KS_WENDLAND(name, factor, line_value, value, line_slope, slope)                          \
  inline real name(real r, real h) {                                                             \
    const real u = KS_MIN(r * (1 / h) / 2, 1), t = 1 - u;                                        \
    return factor * ks_per_volume(h) * (KS_DIM == 1 ? line_value : value);                       \
  }                                                                                              \
  inline real name##_gradient(real r, real h) {                                                  \
    const real u = KS_MIN(r * (1 / h) / 2, 1), t = 1 - u;                                        \
    return -factor / 4 * ks_per_volume(h) * (KS_DIM == 1 ? line_slope : slope) * ks_per_area(h); \
  }

// clang-format off
KS_WENDLAND(wendland_c2, KS_BY_DIM(5.0 / 8, 7 / (4 * M_PI), 21 / (16 * M_PI)),
            ks_cube(t) * (1 + 3 * u), ks_fourth(t) * (1 + 4 * u),
            12 * t * t, 20 * ks_cube(t))
KS_WENDLAND(wendland_c4, KS_BY_DIM(3.0 / 4, 9 / (4 * M_PI), 495 / (256 * M_PI)),
            ks_fifth(t) * (1 + u * (5 + 8 * u)), ks_fifth(t) * t * (1 + u * (6 + (real)(35.0 / 3) * u)),
            14 * ks_fourth(t) * (1 + 4 * u), (real)(56.0 / 3) * ks_fifth(t) * (1 + 5 * u))
KS_WENDLAND(wendland_c6, KS_BY_DIM(55.0 / 64, 39 / (14 * M_PI), 1365 / (512 * M_PI)),
            ks_fifth(t) * t * t * (1 + u * (7 + u * (19 + 21 * u))), ks_fourth(t * t) * (1 + u * (8 + u * (25 + 32 * u))),
            6 * ks_fifth(t) * t * (3 + u * (18 + 35 * u)), 22 * ks_fifth(t) * t * t * (1 + u * (7 + 16 * u)))
// clang-format on

// What models may call, without the "ks_". Nothing here calls a math library's sine, and the branches are ones that a
// compiler turns into selections, so that a loop over lanes vectorizes.

inline real ks_square(real x) { return x * x; }
inline real ks_cube(real x) { return x * x * x; }

inline real ks_over(real x, real y) {
#if defined(KS_ON_CUDA) && !KS_DOUBLE
  return __fdividef(x, y);
#else
  return x / y;
#endif
}

// x less whole turns, between -pi/2 and 3pi/2.
inline real ks_within_turn(real x) {
#if KS_DOUBLE
  const real shift = 6755399441055744.0, turn = 6.283185307179586, rest = 2.4492935982947064e-16;
#else
  const real shift = 12582912.0, turn = 6.28318548, rest = -1.74845553e-7;
#endif
  const real turns = (x * 0.15915494309189534 - 0.25 + shift) - shift;
  return fma(-turns, rest, fma(-turns, turn, x));
}

// The angle within a quarter turn of zero that has the same sine. It stays bounded where x has no digits left.
inline real ks_mirrored(real angle) {
  const real other = 3.141592653589793 - angle, nearer = other < angle ? other : angle;
  return nearer < -1.6 ? -1.6 : nearer;
}

inline real ks_sine(real x) {
  const real angle = ks_mirrored(ks_within_turn(x)), t = angle * angle;
  return angle + angle * t * ks_sine_fit(t);
}

inline real ks_cosine(real x) {
  const real whole = ks_within_turn(x), t = ks_square(ks_mirrored(whole)), size = 1.0 + t * ks_cosine_fit(t);
  return whole > 1.5707963267948966 ? -size : size;
}

// sin x / x
inline real ks_sinc(real x) {
  const real positive = fabs(x) + 1e-18;
  return ks_over(ks_sine(positive), positive);
}

// 3 (sin x - x cos x) / x^3
inline real ks_ball_factor(real x) {
  const real t = x * x;
  if (t < 4.0) return 1.0 + t * ks_ball_fit(t);
  return ks_over(3.0 * (ks_sine(x) - x * ks_cosine(x)), t * x);
}

// 2 J1(x) / x
inline real ks_disc_factor(real x) {
  const real size = fabs(x);
  if (size < 6.0) return ks_disc_fit(x * x * (1.0 / 18.0) - 1.0);
  const real root = rsqrt(size), inverse = root * root, t = 72.0 * inverse * inverse - 1.0;
  return root * inverse * ks_modulus_fit(t) * ks_sine(size + (inverse * ks_phase_fit(t) - 0.7853981633974483));
}

inline real ks_ball_volume(real radius) { return 4.1887902047863905 * ks_cube(radius); }
inline real ks_disc_area(real radius) { return 3.141592653589793 * radius * radius; }

// The amplitudes of bodies with a contrast of 1.
inline real ks_ball(real q, real radius) { return ks_ball_volume(radius) * ks_ball_factor(q * radius); }
inline real ks_disc(real qab, real radius) { return ks_disc_area(radius) * ks_disc_factor(qab * radius); }
inline real ks_slab(real q, real thickness) { return thickness * ks_sinc(0.5 * q * thickness); }
inline real ks_spheroid(real qab, real qc, real equatorial, real polar) {
  const real x = sqrt(ks_square(qab * equatorial) + ks_square(qc * polar));
  return 4.1887902047863905 * equatorial * equatorial * polar * ks_ball_factor(x);
}

// The integrals from 0 to 1 of s^n cos(xs), and of s^n sin(xs) / x, for n up to 4. Each direction of the recurrence is
// stable on its own side of x = 3.
inline void ks_wave_moments(real x, real* cosines, real* sines) {
  const real t = x * x, even = ks_cosine(x), odd = ks_sinc(x);
  if (t < 9.0) {
    real c = 0.0, s = 0.0;
#pragma unroll
    for (int n = KS_DOUBLE ? 30 : 20; n > 0; --n) {
      const real lower = (odd - c) * (1.0 / n);
      c = (t * s + even) * (1.0 / n);
      s = lower;
      if (n <= 5) cosines[n - 1] = c, sines[n - 1] = s;
    }
    return;
  }
  cosines[0] = odd;
  sines[0] = (1.0 - even) / t;
#pragma unroll
  for (int n = 1; n < 5; ++n) {
    cosines[n] = odd - n * sines[n - 1];
    sines[n] = (n * cosines[n - 1] - even) / t;
  }
}

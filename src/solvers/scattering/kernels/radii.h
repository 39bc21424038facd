// Effective radii that several shapes share. Models call them without the "ks_".

inline real ks_radius_of_volume(real volume) { return cbrt(volume * (1.0 / 4.1887902047863905)); }

// Modes: excluded volume, equal volume, radius, half length, the smaller and the larger of those two, half diagonal.
inline real ks_cylinder_radius(int mode, real radius, real length) {
  const real middle = 0.5 * length;
  if (mode == 1) {
    return 0.5 * cbrt(0.75 * radius * (2.0 * radius * length + (radius + length) * (M_PI * radius + length)));
  }
  if (mode == 2) return ks_radius_of_volume(ks_disc_area(radius) * length);
  if (mode == 3) return radius;
  if (mode == 4) return middle;
  if (mode == 5) return fmin(radius, middle);
  return mode == 6 ? fmax(radius, middle) : sqrt(radius * radius + middle * middle);
}

// Modes: curvature, equal volume, smallest, largest.
inline real ks_spheroid_radius(int mode, real equatorial, real polar) {
  const real smaller = fmin(equatorial, polar), larger = fmax(equatorial, polar);
  const real product = polar * equatorial * equatorial;
  if (mode == 2) return cbrt(product);
  if (mode > 2 || smaller == larger) return mode == 3 ? smaller : larger;
  // The limits for a needle and for a flat disc.
  if (smaller == 0.0) return polar == 0.0 ? 0.5 * equatorial * cbrt(0.75 * M_PI) : 0.0;
  const real ratio = smaller / larger, e = sqrt((larger - smaller) * (larger + smaller)) / larger;
  const real area = 1.0 + atan2(e, ratio) / (e * ratio);
  const real curvature = 1.0 + ratio * ratio * log1p((e + (larger - smaller) / larger) / ratio) / e;
  return 0.5 * cbrt(2.0 * product * (1.0 + 0.75 * area * curvature));
}

// Of three sizes, the one that is farthest from the middle one, and the geometric mean of the other two.
inline real ks_odd_size(real a, real b, real c, real* others) {
  const real low = fmin(fmin(a, b), c), high = fmax(fmax(a, b), c), middle = fmax(fmin(a, b), fmin(fmax(a, b), c));
  const int is_flat = middle - low > high - middle;
  *others = sqrt(middle * (is_flat ? high : low));
  return is_flat ? low : high;
}

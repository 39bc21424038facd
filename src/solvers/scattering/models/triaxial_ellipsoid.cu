// scattering model: 1
// title: A uniform ellipsoid with three different radii
// parameter: sld                 1e-6/Ang^2  4    -inf  inf  sld    Of the particle
// parameter: sld_solvent         1e-6/Ang^2  1    -inf  inf  sld    Of the solvent
// parameter: radius_equat_minor  Ang         20   0     inf  size   Along a
// parameter: radius_equat_major  Ang         400  0     inf  size   Along b
// parameter: radius_polar        Ang         10   0     inf  size   Along c
// parameter: theta               degrees     60   -180  180  angle  Between the c axis and the beam
// parameter: phi                 degrees     60   -360  360  angle  About the beam
// parameter: psi                 degrees     60   -360  360  angle  About the c axis
// diameter: 2 * max(radius_equat_minor, radius_equat_major, radius_polar)
// width along a: 2 * max(radius_equat_major, radius_polar)
// width along b: 2 * max(radius_equat_minor, radius_polar)
// width along c: 2 * max(radius_equat_minor, radius_equat_major)
// symmetry: mirrors
// radii: curvature, equal volume, smallest radius, largest radius

real volume(Parameters p) { return 4.0 * M_PI / 3.0 * p.radius_equat_minor * p.radius_equat_major * p.radius_polar; }

real effective_radius(Parameters p, int mode) {
  const real a = p.radius_equat_minor, b = p.radius_equat_major, c = p.radius_polar;
  if (mode == 2) return radius_of_volume(volume(p));
  if (mode > 2) return mode == 3 ? fmin(fmin(a, b), c) : fmax(fmax(a, b), c);
  real equatorial;
  const real polar = odd_size(a, b, c, &equatorial);
  return spheroid_radius(1, equatorial, polar);
}

real amplitude(Parameters p, real qa, real qb, real qc) {
  const real x =
      sqrt(square(qa * p.radius_equat_minor) + square(qb * p.radius_equat_major) + square(qc * p.radius_polar));
  return (p.sld - p.sld_solvent) * volume(p) * ball_factor(x);
}

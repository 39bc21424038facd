// scattering model: 1
// title: A uniform ellipsoid of revolution
// parameter: sld                1e-6/Ang^2  4    -inf  inf  sld    Of the particle
// parameter: sld_solvent        1e-6/Ang^2  1    -inf  inf  sld    Of the solvent
// parameter: radius_polar       Ang         20   0     inf  size   Along the axis
// parameter: radius_equatorial  Ang         400  0     inf  size   Across the axis
// parameter: theta              degrees     60   -180  180  angle  Between the c axis and the beam
// parameter: phi                degrees     60   -360  360  angle  About the beam
// diameter: 2 * max(radius_polar, radius_equatorial)
// radii: curvature, equal volume, smallest radius, largest radius

real volume(Parameters p) { return 4.0 * M_PI / 3.0 * square(p.radius_equatorial) * p.radius_polar; }
real effective_radius(Parameters p, int mode) { return spheroid_radius(mode, p.radius_equatorial, p.radius_polar); }

real amplitude(Parameters p, real qab, real qc) {
  return (p.sld - p.sld_solvent) * spheroid(qab, qc, p.radius_equatorial, p.radius_polar);
}

// scattering model: 1
// title: An ellipsoid of revolution with one shell
// parameter: radius_equat_core  Ang         20   0     inf  size   Of the core, across the axis
// parameter: x_core             -           3    0     inf  size   The core's polar radius over its equatorial one
// parameter: thick_shell        Ang         30   0     inf  size   Of the shell, at the equator
// parameter: x_polar_shell      -           1    0     inf  size   The thickness at the poles over that at the equator
// parameter: sld_core           1e-6/Ang^2  2    -inf  inf  sld    Of the core
// parameter: sld_shell          1e-6/Ang^2  1    -inf  inf  sld    Of the shell
// parameter: sld_solvent        1e-6/Ang^2  6.3  -inf  inf  sld    Of the solvent
// parameter: theta              degrees     0    -180  180  angle  Between the c axis and the beam
// parameter: phi                degrees     0    -360  360  angle  About the beam
// diameter: 2 * max(radius_equat_core + thick_shell, radius_equat_core * x_core + thick_shell * x_polar_shell)
// radii: curvature, equal volume, smallest radius, largest radius

real equatorial(Parameters p) { return p.radius_equat_core + p.thick_shell; }
real polar(Parameters p) { return p.radius_equat_core * p.x_core + p.thick_shell * p.x_polar_shell; }

real volume(Parameters p) { return 4.0 * M_PI / 3.0 * square(equatorial(p)) * polar(p); }
real effective_radius(Parameters p, int mode) { return spheroid_radius(mode, equatorial(p), polar(p)); }

real amplitude(Parameters p, real qab, real qc) {
  const real core = spheroid(qab, qc, p.radius_equat_core, p.radius_equat_core * p.x_core);
  const real whole = spheroid(qab, qc, equatorial(p), polar(p));
  return (p.sld_core - p.sld_shell) * core + (p.sld_shell - p.sld_solvent) * whole;
}

// scattering model: 1
// title: A tube with open ends
// parameter: radius       Ang         20   0     inf  size   Inner radius
// parameter: thickness    Ang         10   0     inf  size   Of the wall
// parameter: length       Ang         400  0     inf  size   Length
// parameter: sld          1e-6/Ang^2  6.3  -inf  inf  sld    Of the wall
// parameter: sld_solvent  1e-6/Ang^2  1    -inf  inf  sld    Of the solvent
// parameter: theta        degrees     90   -180  180  angle  Between the c axis and the beam
// parameter: phi          degrees     0    -360  360  angle  About the beam
// diameter: hypot(2 * (radius + thickness), length)
// prism: length
// radii: excluded volume, equal volume, outer radius, half length, half smallest size, half largest size, half diagonal

real volume(Parameters p) { return disc_area(p.radius + p.thickness) * p.length; }
real wall_volume(Parameters p) { return M_PI * p.thickness * (2.0 * p.radius + p.thickness) * p.length; }
real effective_radius(Parameters p, int mode) { return cylinder_radius(mode, p.radius + p.thickness, p.length); }

real section(Parameters p, real qab) {
  return (p.sld - p.sld_solvent) * (disc(qab, p.radius + p.thickness) - disc(qab, p.radius));
}

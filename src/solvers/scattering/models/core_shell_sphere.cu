// scattering model: 1
// title: A sphere with one shell
// parameter: radius       Ang         60  0     inf  size  Of the core
// parameter: thickness    Ang         10  0     inf  size  Of the shell
// parameter: sld_core     1e-6/Ang^2  1   -inf  inf  sld   Of the core
// parameter: sld_shell    1e-6/Ang^2  2   -inf  inf  sld   Of the shell
// parameter: sld_solvent  1e-6/Ang^2  3   -inf  inf  sld   Of the solvent
// radii: outer radius, core radius

real volume(Parameters p) { return ball_volume(p.radius + p.thickness); }
real effective_radius(Parameters p, int mode) { return mode == 1 ? p.radius + p.thickness : p.radius; }

real amplitude(Parameters p, real q) {
  return (p.sld_core - p.sld_shell) * ball(q, p.radius) +
         (p.sld_shell - p.sld_solvent) * ball(q, p.radius + p.thickness);
}

// scattering model: 1
// title: A cylinder with a shell on its side and its ends
// parameter: sld_core     1e-6/Ang^2  4    -inf  inf  sld    Of the core
// parameter: sld_shell    1e-6/Ang^2  4    -inf  inf  sld    Of the shell
// parameter: sld_solvent  1e-6/Ang^2  1    -inf  inf  sld    Of the solvent
// parameter: radius       Ang         20   0     inf  size   Of the core
// parameter: thickness    Ang         20   0     inf  size   Of the shell
// parameter: length       Ang         400  0     inf  size   Of the core
// parameter: theta        degrees     60   -180  180  angle  Between the c axis and the beam
// parameter: phi          degrees     60   -360  360  angle  About the beam
// diameter: hypot(2 * (radius + thickness), length + 2 * thickness)
// radii: excluded volume, equal volume, outer radius, half length, half smallest size, half largest size, half diagonal

real volume(Parameters p) { return disc_area(p.radius + p.thickness) * (p.length + 2.0 * p.thickness); }

real effective_radius(Parameters p, int mode) {
  return cylinder_radius(mode, p.radius + p.thickness, p.length + 2.0 * p.thickness);
}

real amplitude(Parameters p, real qab, real qc) {
  const real core = disc(qab, p.radius) * slab(qc, p.length);
  const real whole = disc(qab, p.radius + p.thickness) * slab(qc, p.length + 2.0 * p.thickness);
  return (p.sld_core - p.sld_shell) * core + (p.sld_shell - p.sld_solvent) * whole;
}

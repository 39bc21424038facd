// scattering model: 1
// title: A uniform sphere
// parameter: sld          1e-6/Ang^2  1   -inf  inf  sld   Of the particle
// parameter: sld_solvent  1e-6/Ang^2  6   -inf  inf  sld   Of the solvent
// parameter: radius       Ang         50  0     inf  size  Radius
// radii: radius

real volume(Parameters p) { return ball_volume(p.radius); }
real effective_radius(Parameters p, int mode) { return p.radius; }
real amplitude(Parameters p, real q) { return (p.sld - p.sld_solvent) * ball(q, p.radius); }

// scattering model: 1
// title: A spherical wall with solvent inside and out
// parameter: sld          1e-6/Ang^2  0.5   -inf  inf  sld    Of the wall
// parameter: sld_solvent  1e-6/Ang^2  6.36  -inf  inf  sld    Of the solvent
// parameter: volfraction  -           0.05  0     1    plain  Volume fraction of the walls
// parameter: radius       Ang         100   0     inf  size   Inner radius
// parameter: thickness    Ang         30    0     inf  size   Of the wall
// radii: outer radius

real volume(Parameters p) { return ball_volume(p.radius + p.thickness); }
real wall_volume(Parameters p) { return volume(p) - ball_volume(p.radius); }
real effective_radius(Parameters p, int mode) { return p.radius + p.thickness; }

real amplitude(Parameters p, real q) {
  return sqrt(p.volfraction) * (p.sld - p.sld_solvent) * (ball(q, p.radius + p.thickness) - ball(q, p.radius));
}

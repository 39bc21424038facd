// scattering model: 1
// title: A sphere with up to ten shells
// parameter: sld_core      1e-6/Ang^2  1    -inf  inf  sld    Of the core
// parameter: radius        Ang         200  0     inf  size   Of the core
// parameter: sld_solvent   1e-6/Ang^2  6.4  -inf  inf  sld    Of the solvent
// parameter: n             -           1    0     10   count  How many shells there are
// parameter: sld[n]        1e-6/Ang^2  1.7  -inf  inf  sld    Of each shell, from the inside
// parameter: thickness[n]  Ang         40   0     inf  size   Of each shell, from the inside
// radii: outer radius, core radius

real outer_radius(Parameters p) {
  real radius = p.radius;
#pragma unroll
  for (int k = 0; k < 10; ++k) radius += k < p.n ? p.thickness[k] : 0.0;
  return radius;
}

real volume(Parameters p) { return ball_volume(outer_radius(p)); }
real effective_radius(Parameters p, int mode) { return mode == 1 ? outer_radius(p) : p.radius; }

real amplitude(Parameters p, real q) {
  real radius = p.radius, inside = p.sld_core, sum = 0.0;
#pragma unroll
  for (int k = 0; k < 10; ++k) {
    if (k < p.n) {
      sum += (inside - p.sld[k]) * ball(q, radius);
      radius += p.thickness[k];
      inside = p.sld[k];
    }
  }
  return sum + (inside - p.sld_solvent) * ball(q, radius);
}

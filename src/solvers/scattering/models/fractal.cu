// scattering model: 1
// title: Fractal aggregates of spheres
// parameter: volfraction  -           0.05  0     1    plain  Volume fraction of the spheres
// parameter: radius       Ang         5     0     inf  size   Of a sphere
// parameter: fractal_dim  -           2     0     6    plain  Fractal dimension
// parameter: cor_length   Ang         100   0     inf  plain  Size of an aggregate
// parameter: sld_block    1e-6/Ang^2  2     -inf  inf  sld    Of the spheres
// parameter: sld_solvent  1e-6/Ang^2  6.4   -inf  inf  sld    Of the solvent
// derived: neighbors

real volume(Parameters p) { return ball_volume(p.radius); }

void prepare(Parameters* p) {
  p->neighbors = p->radius > 0.0 ? tgamma(p->fractal_dim + 1.0) * pow(p->cor_length / p->radius, p->fractal_dim) : 0.0;
}

real intensity(Parameters p, real q) {
  // With sinc, the limits at q = 0 and at a dimension of 1 need no cases of their own.
  const real y = q * p.cor_length + 1e-18, angle = atan(y), less = p.fractal_dim - 1.0;
  const real structure = 1.0 + p.neighbors * sinc(less * angle) * (angle / y) * pow(1.0 + y * y, -0.5 * less);
  return 1e-4 * p.volfraction * square((p.sld_block - p.sld_solvent) * ball(q, p.radius)) * structure;
}

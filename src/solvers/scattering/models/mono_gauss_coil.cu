// scattering model: 1
// title: Ideal polymer chains of one length
// parameter: i_zero  1/cm  70  0  inf  plain  Intensity at q = 0
// parameter: rg      Ang   75  0  inf  size   Radius of gyration
// radii: rg, twice rg, three times rg, sphere of equal rg

real effective_radius(Parameters p, int mode) { return p.rg * (mode == 4 ? sqrt(5.0 / 3.0) : (real)mode); }

real intensity(Parameters p, real q) {
  const real x = square(q * p.rg);
  real series = 1.0;
#pragma unroll
  for (int n = 19; n > 2; --n) series = 1.0 - series * x * (1.0 / n);
  return p.i_zero * (x < 1.0 ? series : 2.0 * (exp(-x) + x - 1.0) / x / x);
}

// scattering model: 1
// title: Ideal polymer chains with a Schulz-Zimm distribution of lengths
// parameter: i_zero          1/cm  70  0  inf  plain  Intensity at q = 0
// parameter: rg              Ang   75  0  inf  plain  Radius of gyration
// parameter: polydispersity  -     2   1  inf  plain  Mw / Mn

real intensity(Parameters p, real q) {
  const real u = p.polydispersity - 1.0, z = square(q * p.rg) / (1.0 + 2.0 * u);
  // The closed form cancels at small z.
  if (z * (1.0 + u) < 0.25) {
    real series = 1.0;
    for (int n = 28; n > 2; --n) series = 1.0 - series * z * (1.0 + (n - 1) * u) / n;
    return p.i_zero * series;
  }
  return 2.0 * p.i_zero * (expm1(u > 0.0 ? -log1p(u * z) / u : -z) + z) / z / ((1.0 + u) * z);
}

// scattering model: 1
// title: Hard spheres (Percus-Yevick)
// parameter: radius_effective  Ang  50   0  inf   plain  Of the hard core
// parameter: volfraction       -    0.2  0  0.74  plain  Volume fraction of the cores

real structure_factor(Parameters p, real q) {
  // Baxter's factor: 1 - 12 eta times the transform of a (r^2 - 1) / 2 + b (r - 1) between 0 and 1.
  const real eta = p.volfraction, x = 2.0 * q * p.radius_effective;
  const real a = (1.0 + 2.0 * eta) / square(1.0 - eta), b = -1.5 * eta / square(1.0 - eta);
  real c[5], s[5];
  wave_moments(x, c, s);
  const real even = 0.5 * a * (c[2] - c[0]) + b * (c[1] - c[0]), odd = 0.5 * a * (s[2] - s[0]) + b * (s[1] - s[0]);
  return 1.0 / (square(1.0 - 12.0 * eta * even) + square(12.0 * eta * x * odd));
}

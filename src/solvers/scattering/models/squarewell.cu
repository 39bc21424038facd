// scattering model: 1
// title: Hard spheres with a square well (mean spherical approximation)
// parameter: radius_effective  Ang        50    0  inf   plain  Of the hard core
// parameter: volfraction       -          0.04  0  0.08  plain  Volume fraction of the cores
// parameter: welldepth         kT         1.5   0  1.5   plain  Depth of the well
// parameter: wellwidth         diameters  1.2   1  inf   plain  Outer edge of the well
// needs: a lower welldepth, wellwidth or volfraction, since the fluid is unstable

real inverse(Parameters p, real x) {
  const real eta = p.volfraction, free = square(square(1.0 - eta));
  const real alpha = (square(1.0 + 2.0 * eta) + cube(eta) * (eta - 4.0)) / free;
  const real beta = -eta * (18.0 + 20.0 * eta - 12.0 * eta * eta + eta * cube(eta)) / (3.0 * free);
  real c[5], s[5];
  wave_moments(x, c, s);
  const real well = cube(p.wellwidth) * ball_factor(p.wellwidth * x) / 3.0 - s[1];
  return 1.0 + 24.0 * eta * (alpha * s[1] + beta * s[2] + 0.5 * eta * alpha * s[4] - p.welldepth * well);
}

bool is_valid(Parameters p) { return inverse(p, 0.0) > 0.0; }
real structure_factor(Parameters p, real q) { return 1.0 / inverse(p, 2.0 * q * p.radius_effective); }

// scattering model: 1
// title: Hard spheres with a narrow attractive well (Baxter, with a perturbation)
// parameter: radius_effective  Ang  50    0     inf   plain  Of the hard core
// parameter: volfraction       -    0.2   0     0.74  plain  Volume fraction of the cores
// parameter: perturb           -    0.05  0.01  0.1   plain  Width of the well over its outer edge
// parameter: stickiness        -    0.2   -inf  inf   plain  Smaller is stickier
// derived: eta, lambda, mu, discriminant
// needs: a higher stickiness or another volfraction, since there is no solution

void prepare(Parameters* p) {
  const real eta = p->volfraction / cube(1.0 - p->perturb);
  const real linear = p->stickiness + eta / (1.0 - eta), last = (1.0 + 0.5 * eta) / square(1.0 - eta);
  p->eta = eta;
  p->discriminant = linear * linear - eta * last / 3.0;
  const real root = sqrt(fabs(p->discriminant));
  p->lambda = eta == 0.0 ? 0.0 : linear > 0.0 ? 2.0 * last / (linear + root) : 6.0 * (linear - root) / eta;
  p->mu = p->lambda * eta * (1.0 - eta);
}

bool is_valid(Parameters p) { return p.eta < 1.0 && p.discriminant >= 0.0 && p.mu <= 1.0 + 2.0 * p.eta; }

real structure_factor(Parameters p, real q) {
  const real eta = p.eta, x = 2.0 * q * p.radius_effective / (1.0 - p.perturb), stuck = p.lambda / 12.0;
  const real a = (1.0 + 2.0 * eta - p.mu) / square(1.0 - eta), b = 0.5 * (p.mu - 3.0 * eta) / square(1.0 - eta);
  real c[5], s[5];
  wave_moments(x, c, s);
  const real even = 0.5 * a * (c[2] - c[0]) + b * (c[1] - c[0]) + stuck * c[0];
  const real odd = 0.5 * a * (s[2] - s[0]) + b * (s[1] - s[0]) + stuck * s[0];
  return 1.0 / (square(1.0 - 12.0 * eta * even) + square(12.0 * eta * x * odd));
}

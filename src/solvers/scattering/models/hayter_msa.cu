// scattering model: 1
// title: Charged spheres (mean spherical approximation, rescaled after Hansen and Hayter)
// parameter: radius_effective    Ang  20.75   0     inf   plain  Of the hard core
// parameter: volfraction         -    0.0192  0     0.74  plain  Volume fraction of the cores
// parameter: charge              e    19      1e-6  200   plain  Of one sphere
// parameter: temperature         K    318.16  0     450   plain  Temperature
// parameter: concentration_salt  M    0       0     inf   plain  Of a 1:1 salt
// parameter: dielectconst        -    71.08   -inf  inf   plain  Relative permittivity of the solvent
// derived: eta, z, swelling, a, b, c, d, misfit, contact
// needs: a positive radius_effective, temperature and dielectconst, and a charge for which the solution converges
// precision: float64

// Lengths are in diameters. Beyond contact the potential is k exp(-z (r - 1)) / r, and Baxter's factor function is
//   Q(r) = a (r^2 - 1) / 2 + b (r - 1) + c (exp(-z r) - exp(-z)) + d   inside, and d exp(-z (r - 1)) outside.
// With n = 12 eta, a = 1 - n Int Q and b = n Int r Q are linear in c and d. So are T = 1 - n Int Q exp(-z r) and
// R = a (1 + z) / z^2 + b / z + (d - c exp(-z)) / 2. What remains is z d T = -k and z c T = n d R.

// Sets a, b, c and d, and returns the pair distribution at contact.
real solve(Parameters* p, real k) {
  const real z = p->z, n = 12.0 * p->eta, decay = exp(-z), determinant = square(1.0 - p->eta);
  real l0 = -expm1(-z) / z, l1 = (l0 - decay) / z, l2 = (2.0 * l1 - decay) / z;  // Int r^m exp(-z r) inside
  if (z < 1.0) {
    l2 = 0.0;
    for (int m = 20; m > 2; --m) l2 = (z * l2 + decay) / m;
    l1 = 0.5 * (z * l2 + decay);
  }
  // Each as its constant term, and its factors of c and of d.
  const real first[3] = {1.0, -n * z * l1, -n * (1.0 + 1.0 / z)};
  const real second[3] = {0.0, 0.5 * n * z * l2, n * (0.5 + (1.0 + z) / (z * z))};
  real t[3] = {1.0, -0.5 * n * z * l0 * l0, -n * (l0 + 0.5 * decay / z)}, r[3] = {0.0, -0.5 * decay, 0.5}, a[3], b[3];
  for (int i = 0; i < 3; ++i) {
    a[i] = ((1.0 + n / 6.0) * first[i] + 0.5 * n * second[i]) / determinant;
    b[i] = ((1.0 - n / 3.0) * second[i] - 0.125 * n * first[i]) / determinant;
    t[i] -= n * (0.5 * a[i] * (l2 - l0) + b[i] * (l1 - l0));
    r[i] += a[i] * (1.0 + z) / (z * z) + b[i] / z;
  }
  // The secant method, for log(-z d T / k) over log(-d), which is nearly straight. For each d, c solves a quadratic.
  real c = 0.0, d = 0.0, x = log(k / (z * t[0]) + 1e-30), before = 0.0, stride = 0.0;
  p->misfit = 0.0;
  for (int i = 0; i < 50 && k > 1e-30; ++i) {
    d = -exp(x);
    const real linear = z * (t[0] + t[2] * d) - n * d * r[1], last = n * d * (r[0] + r[2] * d);
    c = 2.0 * last / (linear + sqrt(linear * linear + 4.0 * z * t[1] * last));
    p->misfit = log(-z * d * (t[0] + t[1] * c + t[2] * d) / k);
    if (!(fabs(p->misfit) > 8.0 * DBL_EPSILON) || p->misfit == before) break;
    stride = i == 0 ? -0.5 * p->misfit : stride * p->misfit / (before - p->misfit);
    before = p->misfit;
    x += stride;
  }
  p->a = a[0] + a[1] * c + a[2] * d, p->b = b[0] + b[1] * c + b[2] * d, p->c = c, p->d = d;
  return p->a + p->b + z * (d - c * decay);
}

void prepare(Parameters* p) {
  // The Bjerrum length in Ang, with the constants of 1973 that the published routine has.
  const real bjerrum = 1e10 * 1.602189e-19 / (4.0 * M_PI * 8.85418782e-12) * (1.602189e-19 / 1.380662e-23) /
                       (p->dielectconst * p->temperature);
  const real diameter = 2.0 * p->radius_effective;
  const real ions =
      p->charge * p->volfraction / ball_volume(p->radius_effective) + 2.0 * 6.022e-4 * p->concentration_salt;
  const real z = diameter * sqrt(4.0 * M_PI * bjerrum * ions) + 1e-9;
  const real k = p->volfraction > 0.0 ? square(p->charge / (1.0 + 0.5 * z)) * bjerrum / diameter : 0.0;
  // Where the pair distribution would be negative at contact, the core swells until it is zero: the Illinois method.
  real low = 1.0, high = cbrt(0.9 / p->volfraction), at_low = 0.0, at_high = 0.0;
  for (int i = 0, side = 0; i < 100; ++i) {
    p->swelling = i == 0   ? low
                  : i == 1 ? high
                  : i < 6  ? sqrt(low * high)
                           : low + (high - low) * at_low / (at_low - at_high);
    p->eta = p->volfraction * cube(p->swelling);
    p->z = z * p->swelling;
    const real contact = p->contact = solve(p, k * exp(z - p->z) / p->swelling);
    if ((i == 0 && contact >= 0.0) || !(fabs(contact) > 64.0 * DBL_EPSILON) || high - low < 8.0 * DBL_EPSILON * low)
      break;
    if (contact < 0.0) {
      low = p->swelling, at_low = contact, at_high *= side < 0 ? 0.5 : 1.0, side = -1;
    } else {
      high = p->swelling, at_high = contact, at_low *= side > 0 ? 0.5 : 1.0, side = 1;
    }
  }
}

bool is_valid(Parameters p) {
  return p.radius_effective > 0.0 && p.temperature > 0.0 && p.dielectconst > 0.0 && fabs(p.misfit) < 1e-4 &&
         (p.swelling == 1.0 || fabs(p.contact) < 1e-4);
}

real structure_factor(Parameters p, real q) {
  const real x = 2.0 * q * p.radius_effective * p.swelling, decay = exp(-p.z), edge = p.d - p.c * decay;
  real c[5], s[5];
  wave_moments(x, c, s);
  // The exponential parts are (c + edge exp(ix)) / (z - ix).
  const real u = p.c + edge * cosine(x), v = edge * sine(x), norm = p.z * p.z + x * x;
  const real even = 0.5 * p.a * (c[2] - c[0]) + p.b * (c[1] - c[0]) + edge * c[0] + (u * p.z - v * x) / norm;
  const real odd = x * (0.5 * p.a * (s[2] - s[0]) + p.b * (s[1] - s[0]) + edge * s[0]) + (u * x + v * p.z) / norm;
  return 1.0 / (square(1.0 - 12.0 * p.eta * even) + square(12.0 * p.eta * odd));
}

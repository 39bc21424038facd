// scattering model: 1
// title: A microemulsion (Teubner and Strey)
// parameter: volfraction_a  -           0.5  0     1    plain  Volume fraction of phase a
// parameter: sld_a          1e-6/Ang^2  0.3  -inf  inf  sld    Of phase a
// parameter: sld_b          1e-6/Ang^2  6.3  -inf  inf  sld    Of phase b
// parameter: d              Ang         100  0     inf  plain  Repeat distance
// parameter: xi             Ang         30   0     inf  plain  Correlation length
// needs: d > 0

bool is_valid(Parameters p) { return p.d > 0.0; }

real intensity(Parameters p, real q) {
  const real k = 2.0 * M_PI * p.xi / p.d, y = q * p.xi;
  const real contrast = p.volfraction_a * (1.0 - p.volfraction_a) * square(p.sld_a - p.sld_b);
  return 8e-4 * M_PI * contrast * cube(p.xi) / ((1.0 + square(y - k)) * (1.0 + square(y + k)));
}

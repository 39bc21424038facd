// scattering model: 1
// title: Guinier's law for spheres, rods or sheets, joined to a power law
// parameter: rg         Ang  60  0  inf  plain  Radius of gyration
// parameter: s          -    1   0  3    plain  0 for globules, 1 for rods and 2 for sheets
// parameter: porod_exp  -    3   0  inf  plain  Exponent at high q
// needs: rg > 0, s < 3 and porod_exp >= s

bool is_valid(Parameters p) { return p.rg > 0.0 && p.s < 3.0 && p.porod_exp >= p.s; }

real intensity(Parameters p, real q) {
  const real joint = sqrt(0.5 * (3.0 - p.s) * (p.porod_exp - p.s)) / p.rg, low = fmin(q, joint);
  return pow(q, -p.s) * exp(-square(low * p.rg) / (3.0 - p.s)) * pow(q > joint ? joint / q : 1.0, p.porod_exp - p.s);
}

// scattering model: 1
// title: Guinier's law
// parameter: rg  Ang  60  -inf  inf  plain  Radius of gyration; a negative one makes the curve rise

real intensity(Parameters p, real q) { return exp(-q * q * p.rg * fabs(p.rg) / 3.0); }

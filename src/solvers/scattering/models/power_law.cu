// scattering model: 1
// title: A power of q
// parameter: power  -  4  -inf  inf  plain  The exponent, without its minus sign

real intensity(Parameters p, real q) { return pow(q, -p.power); }

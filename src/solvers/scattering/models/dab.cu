// scattering model: 1
// title: Two phases mixed at random (Debye, Anderson and Brumberger)
// parameter: cor_length  Ang  50  0  inf  plain  Correlation length

real intensity(Parameters p, real q) { return cube(p.cor_length) / square(1.0 + square(q * p.cor_length)); }

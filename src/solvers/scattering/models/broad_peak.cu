// scattering model: 1
// title: A Lorentzian peak on a power law
// parameter: porod_scale         -      1e-5  -inf  inf  plain  Factor of the power law
// parameter: porod_exp           -      3     -inf  inf  plain  Its exponent
// parameter: peak_scale          -      10    -inf  inf  plain  Height of the peak
// parameter: correlation_length  Ang    50    -inf  inf  plain  Inverse of its half width
// parameter: peak_pos            1/Ang  0.1   -inf  inf  plain  Its position
// parameter: width_exp           -      2     -inf  inf  plain  Exponent of its flanks
// parameter: shape_exp           -      1     -inf  inf  plain  Exponent of the whole sum

real intensity(Parameters p, real q) {
  const real peak = p.peak_scale / (1.0 + pow(fabs(q - p.peak_pos) * p.correlation_length, p.width_exp));
  return pow(peak + (p.porod_scale != 0.0 ? p.porod_scale * pow(q, -p.porod_exp) : 0.0), p.shape_exp);
}

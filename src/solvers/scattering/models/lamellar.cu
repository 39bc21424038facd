// scattering model: 1
// title: Uniform sheets in all orientations
// parameter: thickness    Ang         50  0     inf  size  Of a sheet
// parameter: sld          1e-6/Ang^2  1   -inf  inf  sld   Of the sheet
// parameter: sld_solvent  1e-6/Ang^2  6   -inf  inf  sld   Of the solvent

real intensity(Parameters p, real q) {
  return 2e-4 * M_PI * p.thickness * square((p.sld - p.sld_solvent) * sinc(0.5 * q * p.thickness) / q);
}

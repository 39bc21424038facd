// scattering model: 1
// title: Bilayers with head groups, in all orientations
// parameter: length_tail  Ang         15   0     inf  size  Of one layer's tails
// parameter: length_head  Ang         10   0     inf  size  Of one layer's heads
// parameter: sld          1e-6/Ang^2  0.4  -inf  inf  sld   Of the tails
// parameter: sld_head     1e-6/Ang^2  3    -inf  inf  sld   Of the heads
// parameter: sld_solvent  1e-6/Ang^2  6    -inf  inf  sld   Of the solvent

real intensity(Parameters p, real q) {
  const real layer = p.length_head + p.length_tail;
  const real sum =
      (p.sld_head - p.sld_solvent) * slab(q, 2.0 * layer) + (p.sld - p.sld_head) * slab(q, 2.0 * p.length_tail);
  return layer > 0.0 ? 1e-4 * M_PI * square(sum / q) / layer : 0.0;
}

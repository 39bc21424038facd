// scattering model: 1
// title: A uniform box
// parameter: sld          1e-6/Ang^2  4    -inf  inf  sld    Of the particle
// parameter: sld_solvent  1e-6/Ang^2  1    -inf  inf  sld    Of the solvent
// parameter: length_a     Ang         35   0     inf  size   Edge along a
// parameter: length_b     Ang         75   0     inf  size   Edge along b
// parameter: length_c     Ang         400  0     inf  size   Edge along c
// parameter: theta        degrees     60   -180  180  angle  Between the c axis and the beam
// parameter: phi          degrees     60   -360  360  angle  About the beam
// parameter: psi          degrees     60   -360  360  angle  About the c axis
// diameter: hypot(length_a, length_b, length_c)
// width along c: hypot(length_a, length_b)
// symmetry: mirrors
// prism: length_c
// radii: excluded volume, equal volume, half a, half b, half c, equal section, half ab diagonal, half diagonal

real volume(Parameters p) { return p.length_a * p.length_b * p.length_c; }

real effective_radius(Parameters p, int mode) {
  const real a = p.length_a, b = p.length_b, c = p.length_c;
  if (mode == 2) return radius_of_volume(volume(p));
  if (mode == 6) return sqrt(a * b / M_PI);
  if (mode > 6) return 0.5 * sqrt(a * a + b * b + (mode == 8 ? c * c : 0.0));
  if (mode > 2) return 0.5 * (mode == 3 ? a : mode == 4 ? b : c);
  real side;
  const real length = odd_size(a, b, c, &side);
  return cylinder_radius(1, side / sqrt(M_PI), length);
}

real section(Parameters p, real qa, real qb) {
  return (p.sld - p.sld_solvent) * slab(qa, p.length_a) * slab(qb, p.length_b);
}

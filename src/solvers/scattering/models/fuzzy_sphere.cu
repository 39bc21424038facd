// scattering model: 1
// title: A sphere whose surface is blurred by a Gaussian
// parameter: sld          1e-6/Ang^2  1   -inf  inf  sld   Of the particle
// parameter: sld_solvent  1e-6/Ang^2  3   -inf  inf  sld   Of the solvent
// parameter: radius       Ang         60  0     inf  size  Where the contrast has fallen to about half
// parameter: fuzziness    Ang         10  0     inf  size  Standard deviation of the blur
// radii: radius, radius plus fuzziness

real volume(Parameters p) { return ball_volume(p.radius); }
real effective_radius(Parameters p, int mode) { return mode == 1 ? p.radius : p.radius + p.fuzziness; }

real amplitude(Parameters p, real q) {
  return (p.sld - p.sld_solvent) * ball(q, p.radius) * exp(-0.5 * square(q * p.fuzziness));
}

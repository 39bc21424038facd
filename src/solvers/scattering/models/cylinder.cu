// scattering model: 1
// title: A uniform cylinder
// parameter: sld          1e-6/Ang^2  4    -inf  inf  sld    Of the particle
// parameter: sld_solvent  1e-6/Ang^2  1    -inf  inf  sld    Of the solvent
// parameter: radius       Ang         20   0     inf  size   Radius
// parameter: length       Ang         400  0     inf  size   Length
// parameter: theta        degrees     60   -180  180  angle  Between the c axis and the beam
// parameter: phi          degrees     60   -360  360  angle  About the beam
// diameter: hypot(2 * radius, length)
// prism: length
// radii: excluded volume, equal volume, radius, half length, half smallest size, half largest size, half diagonal

real volume(Parameters p) { return disc_area(p.radius) * p.length; }
real effective_radius(Parameters p, int mode) { return cylinder_radius(mode, p.radius, p.length); }
real section(Parameters p, real qab) { return (p.sld - p.sld_solvent) * disc(qab, p.radius); }

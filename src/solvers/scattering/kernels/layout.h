// How the host describes a set of parameters to the kernel. Both include this file.
#ifndef KS_SCATTERING_LAYOUT
#define KS_SCATTERING_LAYOUT

// A set's integers. A table is a count, and then a position among the set's numbers.
enum {
  ks_numbers_at,
  ks_mesh_points,  // The product of the counts of all sizes, but for a prism's length.
  ks_radius_mode,
  ks_pole,  // The axis that orientations are counted from.
  ks_inner_size,
  ks_inner_table,                        // (value, weight) of the size that changes fastest, by rising weight.
  ks_length_table = ks_inner_table + 2,  // (value, weight) of a prism's length, by falling weight.
  ks_spin_table = ks_length_table + 2,   // (weight, nuclear part, axis) of each spin state.
  ks_jitter_tables = ks_spin_table + 2,  // (cosine, sine, weight) of the offsets of theta, phi and psi.
  ks_size_tables = ks_jitter_tables + 6  // As the inner one, for each size. One that stays as it is has a count of 0.
};

// A set's numbers. The parameters are followed by a moment for each scattering length density, and the tables.
enum {
  ks_diameter,
  ks_width,
  ks_view,  // The particle's axes a, b and c, each as its x and y.
  ks_values = ks_view + 6
};

// The results of one part of a set start with sums over its mesh, and go on with those of F^2 and of F at each q.
enum { ks_total_weight, ks_total_volume, ks_total_wall, ks_total_radius, ks_totals };

// The highest degree of the harmonics that count in the scattering of a body, where x is q times its diameter.
#define KS_DEGREE(x, is_double) ((x) + ((is_double) ? 11 : 6) * cbrt(x) + 4)

// Rules of quadrature come in a ladder of sizes, four to an octave. This is the size after `count`.
inline int ks_next_rule(int count, int smallest) {
  int stride = smallest;
  while (8 * stride <= count) stride *= 2;
  return count + stride;
}

#endif

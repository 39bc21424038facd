#pragma once

#include "solvers/scattering/composition.hpp"
#include "solvers/scattering/kernel_source.hpp"

namespace kernsmith::scattering {

#include "solvers/scattering/kernels/layout.h"

/// How large the sums of the largest set are.
struct Extent {
  double mesh_points = 1;
  double lengths = 0;  ///< Of a prism.
  double jitter_points = 1;
  double spin_states = 1;
  double diameter = 0;
  double width = 0;
};

/// Sets of parameters as the kernel reads them; see kernels/layout.h.
class Packing {
 public:
  /// q D, above which the nodes of an average would take too much memory.
  static constexpr double max_phase = 1e6;

  Packing(const Composition& composition, const Part& part, const Form& form);

  /// Throws ArgumentError, and adds nothing, if the set cannot be evaluated.
  void add(const Set& set, int radius_mode, double cutoff, double largest_q);

  std::vector<int> integers;
  std::vector<double> numbers;
  Extent extent;

 private:
  struct Draft;

  void add_sizes(Draft& draft, const Set& set) const;
  void add_shape(Draft& draft, double largest_q) const;
  void add_orientation(Draft& draft, const Set& set) const;
  void add_spin_states(Draft& draft, const Set& set) const;

  const Composition& composition_;
  const Part& part_;
  const Definition& model_;
  const Form& form_;
  std::vector<std::size_t> sizes_;
};

}  // namespace kernsmith::scattering

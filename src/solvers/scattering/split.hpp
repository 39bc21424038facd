#pragma once

#include "solvers/scattering/grid.hpp"
#include "solvers/scattering/packing.hpp"

namespace kernsmith::scattering {

/// How the sums of a batch are spread over threads; kernels/scatter.cu explains the terms.
struct Split {
  int spread = 0;
  int parts = 1;
  int tiles = 1;
  std::int64_t blocks = 0;
  std::int64_t blocks_per_launch = 0;
};

/// The split that an estimate of the time favors. Throws ArgumentError if the work would take days.
Split choose_split(const Definition& model, const Form& form, const Extent& extent, const Grid& grid, std::size_t sets,
                   const DeviceInfo& device);

/// The size of the rule that the kernel takes for a diameter times q of `phase`.
int rule_size(const Form& form, double phase);

}  // namespace kernsmith::scattering

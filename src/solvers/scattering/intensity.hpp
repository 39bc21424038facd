#pragma once

#include "solvers/scattering/evaluator.hpp"

namespace kernsmith::scattering {

/// The whole model on a grid, scaled but without its background, with a row for each set. A set whose result is not
/// finite gets a problem; only at q = 0 may it be infinite.
std::vector<double> unsmeared_intensity(const Composition& composition, Evaluator& evaluator, Batch& batch,
                                        const Grid& grid, const IntensityOptions& options);

}  // namespace kernsmith::scattering

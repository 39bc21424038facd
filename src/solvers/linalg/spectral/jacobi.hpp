#pragma once

#include <kernsmith/solvers/linalg/spectral.hpp>

#include "solvers/linalg/spectral/packing.hpp"

namespace kernsmith::linalg::detail {

/// Rotates symmetric matrices up to order 192 from both sides until they are diagonal, or others from the right until
/// their columns are orthogonal. Those have no fewer rows than columns. Without `scales`, `stack` is scaled already.
Unpacking rotate(const Array& stack, const Array& peaks, bool scales, Problem problem, const JacobiOptions& options);

}  // namespace kernsmith::linalg::detail

#pragma once

#include <kernsmith/solvers/linalg/nmf.hpp>

namespace kernsmith::linalg::detail {

/// X ~ W' H, both with a row for each component.
struct FactorPair {
  Array w, h;
};

/// `typical` is the root of X's mean square.
FactorPair nonnegative_start(const Array& x, std::int64_t rank, double typical, const NmfOptions& options);

/// Only H, since the first step solves for W.
Array semi_start(const Array& x, std::int64_t rank, const NmfOptions& options);

}  // namespace kernsmith::linalg::detail

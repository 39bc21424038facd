#pragma once

#include <kernsmith/ragged.hpp>

#include "array/kernels/ragged_task.h"

namespace kernsmith::detail {

/// The rows of all products in bundles. Empty unless each output has one term, of at most 32 columns.
/// `terms` are in the order of their outputs.
std::vector<ks_bundle> bundle_rows(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x,
                                   const std::vector<GemvTerm>& terms);

}  // namespace kernsmith::detail

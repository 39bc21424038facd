#pragma once

#include "source/references.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Reads what launching needs to know from the definitions of one kernel, at `definitions`, and from all that they use.
/// Under BlockRule::Any it also rewrites them: each starts with KS_BEGIN, and asks KS_THREADS(axis) for the size of the
/// grid.
void read_kernel_traits(Declarations& declarations, const References& references,
                        const std::vector<std::size_t>& definitions, Language language, KernelInfo& kernel);

/// The variables of `declaration` that the host can set, or that kernels can write.
std::vector<Declarator> module_variables(const Declaration& declaration);

}  // namespace kernsmith::source

#pragma once

#include "source/references.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Whether kernels without barriers become loops over their threads, for which the rest of this file prepares them.
inline bool runs_as_loops(const Target& target, const Translation& translation) {
  return target.dialect == Dialect::HostCxx && !translation.is_checked && !translation.is_for_debugger;
}

/// Marks the tests by which a kernel's idle threads leave, so that a loop over threads can first find the busy ones,
/// and then run those with no test at all. A compiler vectorizes that loop where it would not the guarded one.
///
/// Each test becomes KS_LEAVES(condition), and KS_STAYS(on_interval) follows the last, with only plain arithmetic
/// before it. Its argument says that the busy threads of a row are sure to be adjacent. The thread's index along
/// x in the whole grid becomes KS_COLUMN(index).
///
/// Returns whether the kernel multiplies that index by a variable, as a transpose does.
bool mark_guards(Declaration& kernel);

/// Whether nothing but KS_COLUMN and get_global_id tells it where it is along x.
bool is_blind_to_blocks(const Declaration& declaration);

/// Whether that holds for all that the kernel at `definitions` names, and that those name in turn.
bool calls_are_blind(const Declarations& declarations, const References& references,
                     const std::vector<std::size_t>& definitions);

/// Whether it holds for all that a kernel can call without naming it, such as operators and constructors.
bool unnamed_calls_are_blind(const Declarations& declarations, const References& references);

/// Makes `__shared__` variables thread-local, as each block runs on one thread of the host. If they are to be
/// `fenced`, each becomes a reference to memory that the checker keeps far from all other.
void localize_shared_memory(Declaration& declaration, bool fenced);

}  // namespace kernsmith::source

#pragma once

#include <map>

#include "source/declaration.hpp"
#include "source/prelude.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Rewrites CUDA's textures, surfaces and their references for the target, and adds the references to `translation`.
/// Returns what each kernel samples, by its name with its scope. Throws CompileError.
std::map<std::string, std::vector<Sampled>> rewrite_textures(Declarations& declarations, const Target& target,
                                                             Translation& translation);

/// The functions that the rewritten code calls; `names` gets those that they need in turn.
std::string texture_prelude(NameSet& names, const Target& target);

}  // namespace kernsmith::source

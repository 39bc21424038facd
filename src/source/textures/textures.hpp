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

/// Adds a warning if host code sets up a sampler. That code is left out, so its settings would be lost unseen.
void warn_of_sampler_settings(const Declarations& declarations, std::vector<std::string>& warnings);

/// The functions that the rewritten code calls; `names` gets those that they need in turn.
std::string texture_prelude(NameSet& names, const Target& target);

}  // namespace kernsmith::source

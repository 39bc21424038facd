#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/program.hpp>

namespace kernsmith::solvers {

/// The texts of files under src/solvers/, or of those that start with base/, each behind a #line that names it.
std::string source_files(const std::vector<std::string>& paths);

/// A program of CUDA source with no placeholders. The latest few hundred are kept, so the same text compiles once.
Program kept_program(const std::string& source, const std::string& name);

}  // namespace kernsmith::solvers

#pragma once

#include "source/preprocess/preprocessor.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// A program after preprocessing, in the one spelling that the later steps expect.
struct ProgramTokens {
  Tokens code;
  Tokens instance;  ///< The name of the template instance, with the same macros and precision applied.
  std::vector<std::string> library_headers;
  std::vector<std::string> warnings;
};

/// Throws CompileError, and ArgumentError if `instance` is not a name with template arguments.
ProgramTokens read_program(const Input& input, SourceFiles& files, const Target& target, const std::string& instance);

}  // namespace kernsmith::source

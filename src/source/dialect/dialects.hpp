#pragma once

#include "source/declaration.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Goes before a name of the user's that the target's language reserves. Compiler logs are shown without it.
constexpr std::string_view renaming_prefix = "ks_u_";

/// What the rewrites from one language into one dialect work on. They fill in the code and the prelude.
struct Unit {
  Declarations& declarations;
  Translation& translation;
  const Target& target;
  const Input& input;
};

void cuda_to_cxx(const Unit& unit);
void opencl_to_cxx(const Unit& unit);
void cuda_to_opencl(const Unit& unit);
void opencl_to_opencl(const Unit& unit);

/// Renames the identifiers of OpenCL source that C++ reserves. The outline of declarations is read as C++, so this
/// comes first for every dialect.
void rename_words_of_cxx(Tokens& tokens);

/// Appends the declarations to the translation's code, and notes their names.
void emit_code(const Unit& unit);

/// The names that the source itself declares at file scope.
Names declared_names(const Declarations& declarations);

/// Definitions of the standard typedefs and CUDA vector types in `names` that `dialect` lacks, and `declared` too.
std::string define_builtin_types(const std::set<std::string, std::less<>>& names, const Names& declared,
                                 Language language, Dialect dialect);

}  // namespace kernsmith::source

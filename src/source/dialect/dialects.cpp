#include "source/dialect/dialects.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/builtins.hpp"
#include "source/prelude.hpp"

namespace kernsmith::source {
namespace {

// OpenCL's own vectors will not do for CUDA's: float3 is larger there, and a lane has no address.
std::string define_cuda_vector(const std::string& name, const VectorType& type, bool in_c) {
  const std::string element = replace_all(std::string(type.element), "long long", in_c ? "long" : "long long");
  std::vector<std::string> lanes;
  std::vector<std::string> parameters;
  for (int i = 0; i < type.lanes; ++i) {
    lanes.emplace_back(1, "xyzw"[i]);
    parameters.push_back(element + " " + lanes.back());
  }
  return fmt::format(
      "typedef struct __attribute__((aligned({0}))) {1} {{ {2} {3}; }} {1};\n"
      "static inline {1} make_{4}({5}) {{ {1} v = {{{3}}}; return v; }}\n",
      type.alignment, in_c ? std::string(renaming_prefix) + name : name, element, join(lanes, ", "), name,
      join(parameters, ", "));
}

}  // namespace

void emit_code(const Unit& unit) {
  Tokens tokens;
  for (Declaration& declaration : unit.declarations) {
    std::move(declaration.tokens.begin(), declaration.tokens.end(), std::back_inserter(tokens));
  }
  for (const Token& token : tokens) {
    if (token.kind != Token::Literal) add_names(token.text, unit.translation.names);
  }
  emit(tokens, unit.translation.code);
}

Names declared_names(const Declarations& declarations) {
  Names names;
  for (const Declaration& declaration : declarations) names.insert(declaration.names.begin(), declaration.names.end());
  return names;
}

std::string define_builtin_types(const NameSet& names, const Names& declared, Language language, Dialect dialect) {
  const bool in_c = dialect == Dialect::OpenclC;
  std::string text;
  NameSet vectors;
  for (const std::string& name : names) {
    std::string_view stem = name;
    if (stem.starts_with("make_") || stem.starts_with(renaming_prefix)) stem.remove_prefix(5);
    if (vector_type(stem, language) && !declared.contains(std::string(stem))) vectors.emplace(stem);
    static const Words native_to_opencl("uchar ushort uint ulong size_t ptrdiff_t intptr_t uintptr_t");
    const std::string_view definition = standard_typedef(name);
    if (definition.empty() || declared.contains(name) || (in_c && native_to_opencl(name))) continue;
    text += fmt::format("typedef {} {};\n",
                        replace_all(std::string(definition), "long long", in_c ? "long" : "long long"), name);
  }
  for (const std::string& name : vectors) {
    const VectorType type = *vector_type(name, language);
    if (language == Language::Cuda && dialect != Dialect::CudaCxx) text += define_cuda_vector(name, type, in_c);
    if (language == Language::OpenCL && !in_c) {
      text += fmt::format("typedef ks_vector<{}, {}> {};\n", type.stem == "half" ? "ks_half" : type.element, type.lanes,
                          name);
    }
  }
  return text;
}

}  // namespace kernsmith::source

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "source/builtins.hpp"
#include "source/dialect/cxx.hpp"
#include "source/dialect/thread_loop.hpp"
#include "source/prelude.hpp"
#include "source/statement.hpp"
#include "source/textures/textures.hpp"

namespace kernsmith::source {
namespace {

void prepare_thread_loops(Declarations& declarations, std::vector<KernelInfo>& kernels) {
  std::map<std::string, KernelInfo*> by_name;
  for (KernelInfo& kernel : kernels) by_name[kernel.symbol.substr(0, kernel.symbol.find('<'))] = &kernel;
  for (Declaration& declaration : declarations) {
    if (!declaration.is_kernel() || declaration.body.empty()) continue;
    const auto found = by_name.find(declaration.scope + declaration.names[0]);
    // Only a malformed head reads differently once it is rewritten.
    if (found == by_name.end()) reject(declaration.tokens[0], "this is no valid head of a kernel");
    KernelInfo& kernel = *found->second;
    if (kernel.cooperative) continue;
    // A template may have several definitions.
    if (mark_guards(declaration)) kernel.joining = std::min(kernel.joining, Joining::Rows);
    if (!is_blind_to_blocks(declaration)) kernel.joining = Joining::None;
  }
}

void adapt_to_host(Declaration& declaration, const Translation& translation) {
  const bool kernel = declaration.is_kernel();
  localize_shared_memory(declaration, translation.is_checked);
  for (std::size_t i = 0; i < declaration.tokens.size(); ++i) {
    Token& token = declaration.tokens[i];
    // __global__ stands for inline, so that no unused copy of the kernel is compiled.
    if (kernel && i < declaration.name_at && (token == "inline" || token == "__inline__")) token.text.clear();
    if (token.kind == Token::Directive && !token.text.starts_with("#pragma pack")) token.text.clear();
  }
}

// NVRTC lacks C's "(Pair){1, 2}", which in C++ is "Pair{1, 2}".
void respell_compound_literals(Tokens& tokens) {
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i] != "(" || !is_unary(tokens, i) || tokens[i - 1] == ">" || tokens[i - 1] == ")") continue;
    const std::size_t name = i + 1 + (at(tokens, i + 1) == "struct" || at(tokens, i + 1) == "union");
    if (!at(tokens, name).is_identifier() || !matches(tokens, name + 1, ") {") || at(tokens, i - 2) == "operator")
      continue;
    erase(tokens, {i, name});
    tokens[name + 1].text.clear();
  }
}

// Tells the probe about the built-in types that hold several numbers.
std::string describe_vectors(const NameSet& names, const Names& declared, Dialect dialect) {
  std::string text;
  const auto describe = [&](std::string_view name, DType dtype) {
    text += fmt::format("template <> struct ks_numbers<{}> {{ static constexpr unsigned long long code = {}ull; }};\n",
                        name, type_code::of(dtype, 0, 0));
  };
  const auto uses = [&](std::initializer_list<std::string> spellings) {
    return std::any_of(spellings.begin(), spellings.end(),
                       [&](const std::string& name) { return names.contains(name) && !declared.contains(name); });
  };
  for (const std::string& name : names) {
    const auto type = vector_type(name, Language::Cuda);
    if (type && name != "float2" && name != "double2" && !declared.contains(name)) describe(name, type->dtype);
  }
  if (uses({"float2", "cuComplex", "cuFloatComplex"})) describe("float2", DType::Float32);
  if (uses({"double2", "cuDoubleComplex"})) describe("double2", DType::Float64);
  if (dialect == Dialect::CudaCxx && uses({"half", "__half"})) describe("__half", DType::Float16);
  if (dialect == Dialect::CudaCxx && uses({"half2", "__half2"})) describe("__half2", DType::Float16);
  return text;
}

std::string define_half_functions(const NameSet& names, const Names& declared) {
  static const Words tests("isnan isinf isfinite signbit");
  std::string text;
  for (const std::string& name : names) {
    const bool is_number = is_math_function(name) || name == "min" || name == "max" || name == "abs";
    if (declared.contains(name) || !(is_number || tests(name))) continue;
    text += fmt::format("KS_HALF_FUNCTION({}, {})\n", name, is_number ? "H" : "bool");
  }
  return text;
}

}  // namespace

void finish_cxx(const Unit& unit) {
  if (runs_as_loops(unit.target, unit.translation)) prepare_thread_loops(unit.declarations, unit.translation.kernels);
  for (Declaration& declaration : unit.declarations) {
    if (unit.target.dialect == Dialect::CudaCxx) respell_compound_literals(declaration.tokens);
    if (unit.target.dialect == Dialect::HostCxx) adapt_to_host(declaration, unit.translation);
    for (Token& token : declaration.tokens) {
      if (token == "register" || token.text.starts_with("#pragma OPENCL")) token.text.clear();
    }
  }
  emit_code(unit);
}

void cuda_to_cxx(const Unit& unit) {
  Translation& translation = unit.translation;
  NameSet& names = translation.names;
  const Names& declared = translation.declared;
  finish_cxx(unit);
  for (const KernelInfo& kernel : translation.kernels) add_names(kernel.symbol, names);
  // The back ends add what these names need; where the user declares them, nothing is needed.
  const auto is_ours = [](const std::string& name) {
    return name == "half" || name == "half2" || name.starts_with("cu");
  };
  std::erase_if(names, [&](const std::string& name) { return declared.contains(name) && is_ours(name); });
  // On the host, CUDA's half is the same type as half precision's.
  const auto is_half = [](const std::string& name) {
    return name == "half" || name == "half2" || (name.starts_with("__") && name.find("half") != std::string::npos);
  };
  if (unit.target.dialect == Dialect::HostCxx && std::any_of(names.begin(), names.end(), is_half))
    names.insert("ks_half");
  const std::string textures = texture_prelude(names, unit.target);
  const std::string vectors = describe_vectors(names, declared, unit.target.dialect);
  add_names(vectors, names);
  translation.prelude = select_prelude("source/prelude/probe.h", names) + vectors + textures;
  if (!declared.contains("min") && !declared.contains("max"))
    translation.prelude += select_prelude("source/prelude/mixed_order.h", names);
  if (unit.input.precision == Precision::Half) {
    translation.prelude += select_prelude("source/prelude/half_math.h", names) + define_half_functions(names, declared);
  }
  translation.prelude.insert(0, select_prelude("source/prelude/half.h", names));
}

}  // namespace kernsmith::source

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/builtins.hpp"
#include "source/dialect/cxx.hpp"
#include "source/dialect/swizzles.hpp"
#include "source/prelude.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

bool is_reserved(std::string_view name) {
  static const Words words(
      "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class compl concept const_cast "
      "consteval "
      "constexpr constinit co_await co_return co_yield decltype delete dynamic_cast explicit export friend main "
      "mutable "
      "namespace new noexcept not not_eq nullptr operator or or_eq protected public reinterpret_cast requires "
      "static_assert static_cast template this thread_local throw try typeid typename using virtual wchar_t xor xor_eq "
      "std cuda cub thrust assert linux unix");
  return words(name);
}

// The C++ spelling of a built-in whose name holds a type or a count; empty for any other name.
std::string spell_family(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, "_");
  const auto is_type = [](std::string_view word) {
    static const Words scalars("char uchar short ushort int uint long ulong half float double");
    return scalars(word) || vector_type(word, Language::OpenCL);
  };
  if (parts.size() == 2 && parts[0] == "as" && is_type(parts[1])) return fmt::format("ks_as<{}>", parts[1]);
  const std::size_t mode = parts.empty() ? 0 : std::string_view("    rte rtz rtp rtn").find(parts.back());
  const std::size_t rounding =
      parts.size() > 1 && parts.back().size() == 3 && mode != std::string_view::npos ? mode / 4 : 0;
  if (parts.size() >= 2 && parts[0] == "convert" && is_type(parts[1])) {
    const bool saturates = parts.size() > 2 && parts[2] == "sat";
    if (parts.size() != 2U + saturates + (rounding > 0)) return {};
    return fmt::format("ks_convert<{}, {}, {}>", parts[1], saturates, rounding);
  }
  for (const std::string_view stem : {"vloada_half", "vstorea_half", "vload_half", "vstore_half", "vload", "vstore"}) {
    if (!name.starts_with(stem) || rounding > 1) continue;
    const std::string count(name.substr(stem.size(), name.size() - stem.size() - 4 * rounding));
    if (count.empty() ? !stem.ends_with("half") : !vector_type("int" + count, Language::OpenCL)) continue;
    const std::string lanes = count.empty() ? "1" : count;
    const bool padded = lanes == "3" && stem.find("a_") != std::string_view::npos;
    return fmt::format("ks_{}<{}, {}>", replace_all(std::string(stem), "a_", "_"), lanes, padded ? "4" : lanes);
  }
  return {};
}

// A variable in local memory is shared by the block; a pointer to local memory is each thread's own.
void share_local_variables(Tokens& tokens, const Statement& body) {
  for (const Statement& statement : body.children) {
    share_local_variables(tokens, statement);
    if (statement.kind != Statement::Simple) continue;
    const Variables variables = parse_variables(tokens, {statement.range.begin, statement.range.end - 1});
    const std::size_t local = find_outside_brackets(tokens, variables.specifiers, "__local");
    if (local == nowhere) continue;
    const auto pointers = std::count_if(variables.declarators.begin(), variables.declarators.end(),
                                        [](const Declarator& declarator) { return declarator.pointers > 0; });
    if (pointers == 0) tokens[local].text = "__shared__";
    if (pointers > 0 && pointers < std::ssize(variables.declarators)) {
      reject(tokens[local], "declare __local variables apart from pointers to __local memory");
    }
  }
}

// A launch passes the place of a __local parameter within the block's dynamic shared memory.
void bind_local_parameters(Declaration& kernel) {
  Tokens& tokens = kernel.tokens;
  for (const Variables& parameter : parse_parameters(kernel)) {
    const Declarator& declarator = parameter.declarators[0];
    if (!contains(tokens, parameter.specifiers, "__local") || declarator.name == nowhere) continue;
    for (std::size_t i = declarator.range.begin; i < declarator.name; ++i) {
      if (tokens[i] == "const" || tokens[i] == "__restrict__") tokens[i].text.clear();
    }
    tokens[kernel.body.begin].text += fmt::format(" ks_bind_local({});", tokens[declarator.name].text);
  }
}

// CUDA cannot call a kernel as a function, so a kernel that is called gets a twin that is one.
void add_callable_twins(Declarations& declarations) {
  Names kernels;
  Names called;
  for (Declaration& declaration : declarations) {
    Tokens& tokens = declaration.tokens;
    for (std::size_t i = declaration.body.begin; i < declaration.body.end; ++i) {
      if (at(tokens, i + 1) != "(" || !kernels.contains(tokens[i].text)) continue;
      called.insert(tokens[i].text);
      tokens[i].text.insert(0, "ks_called_");
    }
    if (declaration.is_kernel()) kernels.insert(declaration.names[0]);
  }
  for (std::size_t i = declarations.size(); i-- > 0;) {
    if (!declarations[i].is_kernel() || !called.contains(declarations[i].names[0])) continue;
    Declaration twin = declarations[i];
    twin.tokens[twin.name_at].text.insert(0, "ks_called_");
    for (Token& token : twin.tokens) {
      if (token == "__kernel" || token == "KS_BEGIN") token.text.clear();
    }
    twin.refresh();
    declarations.insert(declarations.begin() + i, std::move(twin));
  }
}

bool is_const_already(const Tokens& tokens, std::size_t i) {
  while (i > 0 && (tokens[i - 1].is_identifier())) --i;
  for (; at(tokens, i).is_identifier(); ++i) {
    if (tokens[i] == "const") return true;
  }
  return false;
}

// In C an enum is an int, which can be counted up and assigned any number.
void make_enum_an_int(Tokens& tokens, std::size_t key) {
  const std::size_t open = key + 1 + at(tokens, key + 1).is_identifier();
  if (at(tokens, open) != "{") {
    erase(tokens, {key, open});
    tokens[key].text = "int";
    return;
  }
  const std::size_t close = closing(tokens, open);
  if (at(tokens, key - 1) != "typedef" || !at(tokens, close + 1).is_identifier()) return;
  tokens[key - 1].text.clear();
  tokens[close + 1].text.insert(0, "; typedef int ");
}

void rewrite_tokens(Tokens& tokens, const Names& declared, Names& vector_aliases) {
  static const Words dropped_attributes(
      "reqd_work_group_size work_group_size_hint vec_type_hint overloadable opencl_unroll_hint always_inline");
  const auto is_vector = [&](const Token& token) {
    return vector_type(token.text, Language::OpenCL) || vector_aliases.contains(token.text);
  };
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    if (token == "typedef" && is_vector(at(tokens, i + 1))) vector_aliases.insert(at(tokens, i + 2).text);
    if (token == "__attribute__" && dropped_attributes(at(tokens, i + 3))) {
      erase(tokens, {i, skip_attribute(tokens, i)});
    } else if (token == "enum") {
      make_enum_an_int(tokens, i);
    } else if (token == "__kernel") {
      token.text = "__global__";
    } else if (token == "__constant") {
      token.text = is_const_already(tokens, i) ? "" : "const";
    } else if (token == "__global" || token == "__local" || token == "__private") {
      token.text.clear();
    } else if (token == "(" && is_vector(at(tokens, i + 1)) && matches(tokens, i + 2, ") (") &&
               at(tokens, i - 1) != "sizeof") {
      // As C++, (float4)(1, 2, 3, 4) would be the comma operator, and mean 4, 4, 4, 4.
      tokens[closing(tokens, i + 3)].text += " )";
      tokens[i + 2].text.clear();
      tokens = retokenize(tokens);
    } else if (token == "<<" || token == ">>" || token == "<<=" || token == ">>=") {
      // OpenCL takes a shift's count modulo the width. The operators of ks_shift do, at the same precedence.
      const Token& count = at(tokens, i + 1);
      const bool small = count.kind == Token::Number && std::strtoul(count.text.c_str(), nullptr, 0) < 32 &&
                         std::string_view(");,]|&^").find(at(tokens, i + 2).text) != std::string_view::npos;
      if (!small) token.text += " ks_shift() " + (token.text.size() == 2 ? token.text : "=");
    } else if (token.is_identifier() && !token.text.empty() && !declared.contains(token.text)) {
      if (std::string spelling = spell_family(token.text); !spelling.empty()) token.text = std::move(spelling);
    }
  }
}

}  // namespace

void opencl_to_cxx(const Unit& unit) {
  Translation& translation = unit.translation;
  add_callable_twins(unit.declarations);
  Names vector_aliases;
  for (Declaration& declaration : unit.declarations) {
    if (declaration.kind == Declaration::Function && !declaration.body.empty()) {
      share_local_variables(declaration.tokens, parse_statement(declaration.tokens, declaration.body.begin));
      if (declaration.is_kernel()) bind_local_parameters(declaration);
    }
    rewrite_tokens(declaration.tokens, translation.declared, vector_aliases);
    declaration.refresh();
  }
  const std::string swizzles = rewrite_swizzles(unit.declarations);
  for (Declaration& declaration : unit.declarations) declaration.refresh();
  finish_cxx(unit);
  for (KernelInfo& kernel : translation.kernels) kernel.symbol.insert(0, "ks_opencl::");

  NameSet& names = translation.names;
  // A function of the user's own hides a built-in that other devices may not have.
  std::erase_if(names, [&](const std::string& name) { return translation.declared.contains(name); });
  add_names(swizzles, names);
  const std::string functions = select_prelude("source/prelude/opencl_functions.h", names);
  const std::string types = define_builtin_types(names, translation.declared, Language::OpenCL, unit.target.dialect);
  add_names(types, names);
  const std::string vectors = select_prelude("source/prelude/opencl_vectors.h", names);
  const std::string probe = select_prelude("source/prelude/probe.h", names);
  translation.prelude = select_prelude("source/prelude/half.h", names) + probe + swizzles + vectors +
                        "namespace ks_opencl {\n" + types + functions;
  translation.code += "}\n";
}

void rename_words_of_cxx(Tokens& tokens) {
  for (Token& token : tokens) {
    if (token.is_identifier() && is_reserved(token.text)) token.text.insert(0, renaming_prefix);
  }
}

}  // namespace kernsmith::source

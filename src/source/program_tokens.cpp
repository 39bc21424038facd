#include "source/program_tokens.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/builtins.hpp"
#include "source/dialect/dialects.hpp"
#include "source/limits.hpp"
#include "source/precision.hpp"
#include "source/preprocess/headers.hpp"

namespace kernsmith::source {
namespace {

std::string predefined_macros(const Input& input, const Target& target) {
  const bool in_c = target.dialect == Dialect::OpenclC;
  std::string lines = "KERNSMITH 1\n";
  lines += target.dialect == Dialect::CudaCxx ? "KS_ON_CUDA 1\n" : in_c ? "KS_ON_OPENCL 1\n" : "KS_ON_CPU 1\n";
  lines += in_c ? "KS_GLOBAL __global\nKS_SHARED __local\n" : "KS_GLOBAL\nKS_SHARED\n";
  if (input.language == Language::OpenCL) {
    for (const std::string_view extension : split(target.extensions, " ")) lines += fmt::format("{} 1\n", extension);
    return input.options.fast_math ? lines + "__FAST_RELAXED_MATH__ 1\n" : lines;
  }
  if (input.options.standard > 17) lines += "__cplusplus 202002L\n";
  return lines + fmt::format(
                     "__CUDA_ARCH__ {0}0\n__CUDACC_VER_MAJOR__ {1}\n__CUDACC_VER_MINOR__ 0\nCUDA_VERSION {1}000\n"
                     "CUDART_VERSION {1}000\n",
                     target.cuda_architecture, target.cuda_major_version);
}

void respell_opencl(Tokens& tokens) {
  static const Words bare("kernel global local constant private");
  for (Token& token : tokens) {
    if (bare(token)) token.text.insert(0, "__");
    if (token == "restrict" || token == "__restrict") token.text = "__restrict__";
  }
  rename_words_of_cxx(tokens);
}

// The C library is at file scope on every target, so that "std::" before its names can go.
void respell_cuda(Tokens& tokens, const Target& target, bool asserts) {
  static const Words c_names("abs isnan isinf isfinite signbit printf memcpy memset");
  bool changed = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!asserts && matches(tokens, i, "assert (")) {
      erase(tokens, {i, closing(tokens, i + 1) + 1});
      tokens[i].text = "((void)0)";
      changed = true;
    }
    if (!matches(tokens, i, "std ::") || at(tokens, i - 2) == "cuda") continue;
    const std::string& name = at(tokens, i + 2).text;
    const bool is_math =
        is_math_function(name) || (name.ends_with('f') && is_math_function(name.substr(0, name.size() - 1)));
    const bool in_c = target.dialect == Dialect::OpenclC && (name == "min" || name == "max");
    if (!is_math && !in_c && !c_names(name) && standard_typedef(name).empty()) continue;
    const std::size_t begin = i - (at(tokens, i - 1) == "::");
    erase(tokens,
          at(tokens, begin - 1) == "using" ? Range{begin - 1, std::min(i + 3, tokens.size())} : Range{begin, i + 2});
    changed = true;
  }
  if (changed) tokens = retokenize(tokens);
}

// With a precision, `real` names its type, unless the source has a meaning of its own for the word.
void name_real(Tokens& tokens) {
  std::vector<std::size_t> uses;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& before = at(tokens, i - 1);
    if (tokens[i] != "real" || before == "." || before == "->" || before == "::") continue;
    if ((before.is_identifier() && !is_qualifier(before) && before != "return") || at(tokens, i + 1) == "=") return;
    uses.push_back(i);
  }
  const bool is_type = std::any_of(uses.begin(), uses.end(), [&](std::size_t i) {
    return at(tokens, i + 1).is_identifier() ||
           (at(tokens, i + 1) == "*" &&
            (at(tokens, i - 1) == "(" || at(tokens, i - 1) == "," || is_qualifier(at(tokens, i - 1))));
  });
  for (const std::size_t i : is_type ? uses : std::vector<std::size_t>()) tokens[i].text = "float";
}

// Each level of brackets costs the rewrites another pass over what is inside.
void check_nesting(const Tokens& tokens) {
  int depth = 0;
  for (const Token& token : tokens) {
    depth = std::max(0, depth + is_opening(token) - (token == ")" || token == "]" || token == "}"));
    if (depth > max_bracket_depth)
      reject(token, fmt::format("brackets are nested more than {} deep", max_bracket_depth));
  }
}

Tokens tokenize_instance(const std::string& instance) {
  const bool plain =
      instance.find_first_of(";{}#\"\\\n") == std::string::npos && instance.find("/*") == std::string::npos;
  Tokens tokens = plain ? tokenize(instance) : Tokens();
  const std::size_t open = std::find(tokens.begin(), tokens.end(), "<") - tokens.begin();
  int depth = 0;
  for (const Token& token : tokens) depth += (token == "(" || token == "[") - (token == ")" || token == "]");
  if (open == 0 || open == tokens.size() || depth != 0 || closing_angle(tokens, open) != tokens.size() - 1) {
    fail<ArgumentError>("'{}' is not a kernel's name with template arguments, such as total<float,128>", instance);
  }
  return tokens;
}

}  // namespace

ProgramTokens read_program(const Input& input, SourceFiles& files, const Target& target, const std::string& instance) {
  Preprocessor preprocessor(files, input.options.include_dirs, standard_macros(input.language, input.precision));
  preprocessor.predefine(predefined_macros(input, target));
  for (const auto& [name, text] : input.options.defines)
    preprocessor.predefine(name + " " + replace_all(text, "\n", " "));
  for (const auto& [name, text] : input.macros) preprocessor.pin(name, text);

  ProgramTokens program{.code = preprocessor.run(input.rendered)};
  Macros& macros = preprocessor.macros();
  if (!instance.empty()) macros.expand(tokenize_instance(instance), program.instance);
  program.library_headers = preprocessor.library_headers();
  program.warnings = preprocessor.warnings();
  for (const auto& [name, text] : input.macros) {
    if (input.options.warns_of_unused_values && !macros.consulted().contains(name)) {
      program.warnings.push_back(fmt::format("{}: the value '{}' is not used", input.rendered.files[0], name));
    }
  }
  for (Tokens* tokens : {&program.code, &program.instance}) {
    check_nesting(*tokens);
    if (input.language == Language::OpenCL) respell_opencl(*tokens);
    if (input.language == Language::Cuda) respell_cuda(*tokens, target, !macros.is_defined("NDEBUG"));
    if (input.options.single_precision_literals) make_literals_single(*tokens);
    if (input.precision) {
      name_real(*tokens);
      apply_precision(*tokens, input.language, *input.precision);
    }
  }
  return program;
}

}  // namespace kernsmith::source

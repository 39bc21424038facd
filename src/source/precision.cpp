#include "source/precision.hpp"

#include "base/text.hpp"
#include "source/builtins.hpp"

namespace kernsmith::source {
namespace {

// The digits of a floating literal without its suffix; empty for any other token.
std::string floating_digits(const Token& token) {
  if (token.kind != Token::Number) return {};
  const bool hexadecimal = token.text.starts_with("0x") || token.text.starts_with("0X");
  if (token.text.find_first_of(hexadecimal ? "pP" : ".eE") == std::string::npos) return {};
  return token.text.substr(0, token.text.find_last_not_of("fFlLhH") + 1);
}

// `name` with the floating type in it changed to `type`: float, double4, make_float3, convert_double2_rte.
std::string retype(const std::string& name, Language language, std::string_view type) {
  for (const std::string_view prefix : {"", language == Language::Cuda ? "make_" : "convert_"}) {
    if (!name.starts_with(prefix)) continue;
    const std::size_t end = prefix == "convert_" ? std::min(name.find('_', prefix.size()), name.size()) : name.size();
    const std::string stem = name.substr(prefix.size(), end - prefix.size());
    for (const std::string_view old : {"float", "double"}) {
      if (stem != old && !(stem.starts_with(old) && vector_type(stem, language))) continue;
      return std::string(prefix) + std::string(type) + name.substr(prefix.size() + old.size());
    }
  }
  return name;
}

void convert_cuda_function(std::string& name, Precision precision) {
  static const Words fast("__sinf __cosf __tanf __expf __exp10f __logf __log2f __log10f __powf __sincosf");
  static const Words complex("cuCreal cuCimag cuCadd cuCsub cuCmul cuCdiv cuCabs cuConj cuCfma");
  const bool single = precision == Precision::Single;
  if (fast(name) && !single) name.erase(0, 2);
  if (name == "__fdividef" && precision == Precision::Double) name = "__ddiv_rn";
  const bool suffixed = name.ends_with('f') && !is_math_function(name);
  const std::string stem = name.substr(0, name.size() - suffixed);
  // Without the suffix a math function follows its argument.
  if (is_math_function(stem) && !single) name = stem;
  if (complex(stem)) name = single ? stem + "f" : stem;
}

}  // namespace

void apply_precision(Tokens& tokens, Language language, Precision precision) {
  const bool cuda = language == Language::Cuda;
  const bool half = precision == Precision::Half;
  const std::string type = half ? (cuda ? "ks_half" : "half") : precision == Precision::Single ? "float" : "double";
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    if (const std::string digits = floating_digits(token); !digits.empty()) {
      token.text = precision == Precision::Double ? digits : digits + "f";
      if (half) token.text = "((" + type + ")" + token.text + ")";
    } else if (token == "long" && at(tokens, i + 1) == "double") {
      token.text.clear();
    } else if (token.is_identifier()) {
      const std::string name = retype(token.text, language, type);
      if (cuda && half && name != token.text && name != type) {
        reject(token, "'" + token.text + "' has no half-precision form in CUDA source");
      }
      token.text = name;
      if (cuda && token.text.starts_with("__") && token.text.find("_as_") != std::string::npos &&
          token.text.starts_with(precision == Precision::Single   ? "__double"
                                 : precision == Precision::Double ? "__float"
                                                                  : "__")) {
        reject(token, "'" + token.text + "' reads the bits of a type that the chosen precision replaces");
      }
      if (cuda && at(tokens, i + 1) == "(") convert_cuda_function(token.text, precision);
      if (cuda && token.text.ends_with("Complex") &&
          (token.text.starts_with("cu") || token.text.starts_with("make_cu"))) {
        static const Words types("cuComplex cuFloatComplex cuDoubleComplex");
        const std::size_t start = token.text.find("cu");
        if (types(token.text.substr(start))) {
          token.text.replace(start, std::string::npos,
                             precision == Precision::Double ? "cuDoubleComplex" : "cuFloatComplex");
        }
      }
    }
  }
  tokens = retokenize(tokens);
}

void make_literals_single(Tokens& tokens) {
  for (Token& token : tokens) {
    if (const std::string digits = floating_digits(token); digits == token.text) token.text += 'f';
  }
}

}  // namespace kernsmith::source

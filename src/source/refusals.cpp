#include "source/refusals.hpp"

#include "base/errors.hpp"
#include "source/builtins.hpp"

namespace kernsmith::source {
namespace {

// Each of these names the construct at `i`, or returns nothing.

std::string cuda_anywhere(const Tokens& tokens, std::size_t i) {
  if (matches(tokens, i, "texture <") || matches(tokens, i, "surface <"))
    return "a " + tokens[i].text + " reference that is neither a variable at file scope nor a parameter";
  if (matches(tokens, i, "<< <") && at(tokens, i - 1) != "operator") return "a launch from inside a kernel";
  static const Words of_complex("complex abs arg norm conj polar proj");
  if (matches(tokens, i, "thrust ::") && !of_complex(at(tokens, i + 2)) && !is_math_function(at(tokens, i + 2).text)) {
    return "thrust::" + at(tokens, i + 2).text;
  }
  if (tokens[i] == "this_grid") return "a grid-wide cooperative group";
  return {};
}

std::string cuda_off_the_gpu(const Tokens& tokens, std::size_t i) {
  const Token& token = tokens[i];
  const std::string& name = token.text;
  if (token == "asm" || token == "__asm__" || token == "__asm") return "inline PTX";
  if (at(tokens, i + 1) == "::" || at(tokens, i - 1) == "namespace") {
    if (token == "cub") return "CUB";
    if (token == "nvcuda" || token == "wmma") return "the tensor-core library (wmma)";
  }
  if (matches(tokens, i, "cuda ::") && at(tokens, i + 2) != "std") return "cuda::" + at(tokens, i + 2).text;
  static const Words textures(
      "tex1DLod tex2DLod tex3DLod tex1DLayeredLod tex2DLayeredLod tex1DGrad tex2DGrad tex3DGrad tex1DLayeredGrad "
      "tex2DLayeredGrad tex2Dgather");
  if (textures(token) || name.starts_with("texCubemap") || name.starts_with("surfCubemap"))
    return "the texture function " + name;
  if (name.starts_with("__nv_") || token == "nv_bfloat16") return "the type " + name;
  if (name.starts_with("curandState") && name.size() > 13 && name.find("XORWOW") == std::string::npos &&
      name.find("Philox") == std::string::npos) {
    return "the generator " + name;
  }
  return {};
}

std::string cuda_in_c(const Tokens& tokens, std::size_t i) {
  static const Words keywords(
      "template class namespace operator this new delete using auto decltype typename virtual public private "
      "protected dynamic_cast");
  const Token& token = tokens[i];
  if (token == "template") return "a C++ template";
  if (keywords(token)) return "the C++ keyword '" + token.text + "'";
  if (is_warp_operation(token)) return "the warp operation " + token.text;
  if (token == "this_thread_block") return "a cooperative group";
  if (token.text.starts_with("curand")) return "cuRAND (" + token.text + ")";
  if (at(tokens, i + 1) == "::" && token != "return")
    return "the C++ name " + token.text + "::" + at(tokens, i + 2).text;
  if (token.text.starts_with("__syncthreads_")) return "the voting barrier " + token.text;
  if (token == "malloc" || token == "free") return at(tokens, i + 1) == "(" ? "allocation inside a kernel" : "";
  if (is_type_keyword(token) && at(tokens, i + 1) == "&") return "a C++ reference";
  return {};
}

std::string cuda_declaration_in_c(const Declaration& declaration, Token& where) {
  const Tokens& tokens = declaration.tokens;
  where = tokens[0];
  if (!declaration.scope.empty()) return "a C++ namespace";
  if (declaration.kind != Declaration::Function && !declaration.body.empty() && !contains(tokens, {0, 2}, "enum")) {
    if (contains(tokens, {0, declaration.body.begin}, ":")) return "a base class";
    for (const Declaration& member :
         split_declarations(tokens, {declaration.body.begin + 1, declaration.body.end - 1})) {
      where = at(member.tokens, 0);
      if (member.kind == Declaration::Function) return "a member function";
      if (member.has_specifier("=")) return "a default member value";
    }
  }
  for (const Variables& parameter : parse_parameters(declaration)) {
    where = at(tokens, parameter.specifiers.begin);
    if (parameter.declarators[0].is_reference) return "a C++ reference";
    if (!parameter.declarators[0].initializer.empty()) return "a default argument";
  }
  const std::string name = declaration.kind == Declaration::Function ? declaration.names[0] : "";
  const bool built_in =
      is_math_function(name) || name == "min" || name == "max" || name == "abs" || name == "atomicAdd";
  return built_in && !declaration.is_kernel() ? "an overload of " + name : "";
}

std::string opencl_anywhere(const Token& token) {
  static const Words words("sampler_t pipe");
  const bool image = token.text.starts_with("image") && token.text.ends_with("_t");
  return image || words(token) ? "the type " + token.text : "";
}

std::string opencl_in_cxx(const Token& token) {
  if (token.kind == Token::Literal) {
    for (std::size_t at = token.text.find('%'); at != std::string::npos; at = token.text.find('%', at + 2)) {
      const std::size_t letter = token.text.find_first_not_of("0123456789.+-# ", at + 1);
      if (letter != std::string::npos && token.text[letter] == 'v') return "printing a vector with %v";
    }
  }
  static const Words words("enqueue_kernel atomic_int atomic_uint atomic_flag atomic_float __generic asm __asm__");
  const bool group =
      token.text.starts_with("sub_group_") || token.text.starts_with("get_sub_group") ||
      (token.text.starts_with("work_group_") && token != "work_group_barrier" && token != "work_group_size_hint");
  return token.is_identifier() && (group || words(token)) ? "OpenCL's " + token.text : "";
}

}  // namespace

std::string refusal(const Token& token, std::string_view construct, const Target& target) {
  return fmt::format("{}: error: {} cannot run on {}", place(token), construct, target.name);
}

std::string find_refusal(const Declaration& declaration, const Names& declared, Language language,
                         const Target& target) {
  if (declaration.kind == Declaration::Frame) return {};
  const Tokens& tokens = declaration.tokens;
  const bool cuda = language == Language::Cuda;
  const bool in_c = target.dialect == Dialect::OpenclC;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token != "operator" && declared.contains(token.text)) continue;
    std::string construct = cuda ? cuda_anywhere(tokens, i) : opencl_anywhere(token);
    if (construct.empty() && !cuda && !in_c) construct = opencl_in_cxx(token);
    if (construct.empty() && cuda && token.is_identifier()) {
      if (target.dialect != Dialect::CudaCxx) construct = cuda_off_the_gpu(tokens, i);
      if (construct.empty() && in_c) construct = cuda_in_c(tokens, i);
    }
    if (!construct.empty()) return refusal(token, construct, target);
    const auto vector = token.is_identifier() ? vector_type(token.text, language) : std::nullopt;
    if (!target.has_float64 &&
        (token == "double" || token == "cuDoubleComplex" || (vector && vector->stem == "double"))) {
      return refusal(token, "double precision", target) + ", which lacks it; ask for single precision";
    }
  }
  Token where;
  const std::string construct = cuda && in_c ? cuda_declaration_in_c(declaration, where) : "";
  return construct.empty() ? "" : refusal(where, construct, target);
}

}  // namespace kernsmith::source

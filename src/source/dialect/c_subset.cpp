#include "source/dialect/c_subset.hpp"

#include "base/errors.hpp"
#include "source/builtins.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

bool is_reserved_name(const std::string& name) {
  static const Words words(
      "global local constant kernel generic read_only write_only read_write restrict pipe uniform half __half quad "
      "complex "
      "imaginary event_t queue_t sampler_t vec_step typeof barrier get_global_id get_local_id get_group_id "
      "get_global_size get_local_size get_num_groups linux unix");
  return words(name) || vector_type(name, Language::OpenCL) || vector_type(name, Language::Cuda) ||
         (name.starts_with("image") && name.ends_with("_t")) || name.starts_with("cl_") || name.starts_with("CLK_");
}

// OpenCL's long has 64 bits, and its printf knows no other spelling.
void shorten_formats(std::string& literal) {
  for (std::size_t at = literal.find('%'); at != std::string::npos; at = literal.find('%', at + 2)) {
    const std::size_t length = literal.find_first_not_of("0123456789.+-# ", at + 1);
    if (length == std::string::npos) break;
    if (literal.compare(length, 2, "ll") == 0 || literal.compare(length, 2, "lf") == 0 ||
        literal.compare(length, 2, "le") == 0 || literal.compare(length, 2, "lg") == 0) {
      literal.erase(length, 1);
    }
    if (literal[length] == 'z') literal[length] = 'l';
  }
}

void respell_number(std::string& text, const Target& target) {
  std::erase(text, '\'');
  for (const char* suffix : {"ll", "LL"}) {
    if (const std::size_t at = text.find(suffix); at != std::string::npos) text.erase(at, 1);
  }
  const bool decimal = text.find_first_of("xX") == std::string::npos;
  const bool is_double = decimal && text.find_first_of(".eE") != std::string::npos && std::tolower(text.back()) != 'f';
  if (is_double && !target.has_float64) text += 'f';
}

// OpenCL's functions want all arguments in one type, where C++ would convert them.
void respell_call(Tokens& tokens, const Tokens& source, std::size_t i) {
  static const Words own_form(
      "abs min max frexp ldexp modf remquo scalbn sincos sincospi isnan isinf isfinite signbit");
  static const Words portable(
      "erfcinv erfcx erfinv j0 j1 jn y0 y1 yn llrint llround lrint lround nearbyint norm3d norm4d normcdf normcdfinv "
      "rcbrt rhypot rnorm3d rnorm4d");
  std::string& name = tokens[i].text;
  if (name == "printf") shorten_formats(tokens[i + 2].text);
  if (own_form(name)) {
    name.insert(0, "ks_");
  } else if (is_math_function(name) && !portable(name)) {
    const std::size_t count = split_at_commas(source, {i + 2, closing(source, i + 1)}).size();
    tokens[i + 1].text = "(" + name + ",";
    name = fmt::format("KS_CALL{}", count);
  }
}

void respell_cast(Tokens& tokens, const Tokens& source, std::size_t i) {
  const std::size_t close = closing_angle(source, i + 1);
  if (close == nowhere || at(source, close + 1) != "(")
    reject(tokens[i], "expected " + tokens[i].text + "<type>(value)");
  tokens[closing(source, close + 1)].text += " )";
  tokens[i].text = "(";
  tokens[i + 1].text = "(";
  tokens[close].text = ")";
}

}  // namespace

void respell_as_c(Declaration& declaration, const Names& declared, const Target& target) {
  static const Words dropped(
      "__host__ __forceinline__ __noinline__ __inline__ __inline inline register __grid_constant__ noexcept");
  static const Words casts("static_cast reinterpret_cast const_cast");
  Tokens& tokens = declaration.tokens;
  const bool is_function = declaration.kind == Declaration::Function;
  // Brackets are matched in a copy, which the edits leave alone.
  const Tokens source = tokens;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    const Token& before = at(source, i - 1);
    const bool called = at(source, i + 1) == "(";
    if (token.kind == Token::Number) respell_number(token.text, target);
    if (token == "::") token.text.clear();
    if (!token.is_identifier() || token.text.empty()) continue;
    const bool in_head = is_function && i < declaration.name_at;
    if (token == "extern" && at(source, i + 1).kind == Token::Literal) {
      erase(tokens, {i, i + 2});
    } else if (dropped(token) || (in_head && (token == "static" || token == "__device__" || token == "constexpr")) ||
               (token == "long" && before == "long") || (token == "const" && before == "constexpr")) {
      token.text.clear();
    } else if (token == "__launch_bounds__") {
      erase(tokens, {i, skip_attribute(source, i)});
    } else if (called && (token == "__align__" || token == "alignas")) {
      token.text = "__attribute__((aligned";
      tokens[closing(source, i + 1)].text += "))";
    } else if (token == "constexpr") {
      token.text = "const";
    } else if (token == "__restrict") {
      token.text = "__restrict__";
    } else if (token == "nullptr") {
      token.text = "0";
    } else if (token == "static_assert") {
      token.text = "_Static_assert";
    } else if (casts(token)) {
      respell_cast(tokens, source, i);
    } else if (called && (is_type_keyword(token) || !standard_typedef(token.text).empty()) && is_unary(source, i) &&
               before != ";" && before != "{" && before != "}" && i >= declaration.body.begin &&
               !matches(source, i + 2, "* )")) {
      token.text = "(" + token.text + ")";
    } else if (declared.contains(token.text) || is_reserved_name(token.text)) {
      // A local variable may have the name of a kernel, and a kernel that of a function of the math library.
      const bool built_in = called && i != declaration.name_at && is_math_function(token.text);
      if (built_in) respell_call(tokens, source, i);
      if (!built_in) token.text.insert(0, renaming_prefix);
    } else if (called && before != "." && before != "->") {
      respell_call(tokens, source, i);
    }
  }
  declaration.refresh();
}

void complete_c_types(Declaration& declaration, Names& aliased) {
  Tokens& tokens = declaration.tokens;
  if (declaration.kind == Declaration::Function || declaration.kind == Declaration::Frame || declaration.names.empty())
    return;
  const Variables variables = parse_variables(tokens, {0, tokens.size() - 1});
  const std::string& tag = declaration.names[0];
  const Range head{0, declaration.body.empty() ? variables.specifiers.end : declaration.body.begin};
  const bool is_enum = contains(tokens, head, "enum");
  if (!declaration.body.empty() && !is_enum) {
    std::size_t begin = declaration.body.begin + 1;
    for (const Declaration& field : split_declarations(tokens, {begin, declaration.body.end - 1})) {
      if (field.has_specifier("*") && !field.has_specifier("__local") && !field.has_specifier("__global")) {
        tokens[begin].text.insert(0, "__global ");
      }
      begin += field.tokens.size();
    }
  }
  if (declaration.has_specifier("typedef") && declaration.has_specifier("*") && !declaration.has_specifier("__local") &&
      !declaration.has_specifier("__global")) {
    tokens[0].text += " __global";
  }
  if (contains(tokens, head, tag) && aliased.insert(tag).second) {
    const char* key = is_enum ? "enum" : contains(tokens, head, "union") ? "union" : "struct";
    const std::string alias = fmt::format(" typedef {0} {1} {1}; ", key, tag);
    // A struct may point to itself; an enum cannot be named before it is complete.
    if (is_enum) tokens.back().text += alias;
    if (!is_enum) tokens[0].text.insert(0, alias);
  }
}

}  // namespace kernsmith::source

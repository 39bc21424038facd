#include <algorithm>

#include "source/builtins.hpp"
#include "source/dialect/opencl_kernel.hpp"

namespace kernsmith::source {
namespace {

TypeCode number(DType dtype) { return type_code::of(dtype, size_of(dtype), size_of(dtype)); }

// The type that C's keywords in `range` spell.
TypeCode arithmetic_type(const Tokens& tokens, Range range) {
  const auto has = [&](std::string_view word) { return contains(tokens, range, word); };
  if (has("void")) return 0;
  if (has("bool")) return number(DType::Bool);
  if (has("float") || has("double")) return number(has("float") ? DType::Float32 : DType::Float64);
  const int step = has("char") ? 0 : has("short") ? 1 : has("long") ? 3 : 2;
  const auto dtype = static_cast<DType>(static_cast<int>(has("unsigned") ? DType::UInt8 : DType::Int8) + step);
  return number(dtype) | (has("char") && !has("signed") && !has("unsigned") ? type_code::plain_char : 0);
}

}  // namespace

TypeTable::TypeTable(const Declarations& declarations, Language language) : language_(language) {
  for (const Declaration& declaration : declarations) {
    if (declaration.kind != Declaration::Type && declaration.kind != Declaration::Variable) continue;
    const Tokens& tokens = declaration.tokens;
    const Variables variables = parse_variables(tokens, {0, tokens.size() - 1});
    if (!declaration.body.empty() && !declaration.names.empty()) {
      const Range head{0, declaration.body.begin};
      if (contains(tokens, head, declaration.names[0])) {
        types_[declaration.names[0]] = resolve_specifiers(tokens, variables.specifiers);
      }
    }
    if (!declaration.has_specifier("typedef")) continue;
    for (const Declarator& declarator : variables.declarators) {
      Type type = resolve(tokens, variables.specifiers, declarator);
      type.is_struct |= declarator.is_array;
      types_[at(tokens, declarator.name).text] = type;
    }
  }
}

std::optional<TypeTable::Type> TypeTable::find(const std::string& name) const {
  if (const auto found = types_.find(name); found != types_.end()) return found->second;
  if (const std::string_view definition = standard_typedef(name); !definition.empty()) {
    const Tokens words = tokenize(definition);
    return Type{arithmetic_type(words, {0, words.size()})};
  }
  std::string_view spelling = name;
  if (spelling.starts_with(renaming_prefix)) spelling.remove_prefix(renaming_prefix.size());
  if (spelling == "half" || spelling == "__half") return Type{number(DType::Float16)};
  if (name == "cuComplex" || name == "cuFloatComplex") spelling = "float2";
  if (name == "cuDoubleComplex") spelling = "double2";
  if (name == "dim3") spelling = "uint3";
  const auto vector = vector_type(spelling, language_);
  if (!vector) return std::nullopt;
  const bool padded = vector->size > vector->lanes * size_of(vector->dtype);
  return Type{type_code::of(vector->dtype, vector->size, vector->alignment) | (padded ? type_code::padded : 0)};
}

bool TypeTable::is_type_name(const std::string& name) const { return find(name).has_value(); }

TypeTable::Type TypeTable::resolve_specifiers(const Tokens& tokens, Range specifiers) const {
  const std::size_t open = find_outside_brackets(tokens, specifiers, "{");
  const Range head{specifiers.begin, std::min(open, specifiers.end)};
  Type type{.is_struct = true};
  if (contains(tokens, head, "enum")) {
    type = {number(DType::Int32)};
  } else if (open != nowhere) {
    for (const Declaration& member : split_declarations(tokens, {open + 1, closing(tokens, open)})) {
      const Variables fields = parse_variables(member.tokens, {0, member.tokens.size() - 1});
      for (const Declarator& field : fields.declarators) {
        const Type field_type = resolve(member.tokens, fields.specifiers, field);
        type.holds_pointers |= field_type.pointers > 0 || field_type.holds_pointers;
      }
    }
  } else {
    for (std::size_t i = head.begin; i < head.end; i = std::max(i + 1, skip_attribute(tokens, i))) {
      if (is_type_keyword(tokens[i])) type = {arithmetic_type(tokens, head)};
      if (const auto named = find(tokens[i].text)) type = *named;
    }
  }
  if (type.pointers == 0 && (contains(tokens, head, "const") || contains(tokens, head, "__constant"))) {
    type.code |= type_code::is_const;
  }
  return type;
}

TypeTable::Type TypeTable::resolve(const Tokens& tokens, Range specifiers, const Declarator& declarator) const {
  Type type = resolve_specifiers(tokens, specifiers);
  type.pointers += declarator.pointers;
  return type;
}

}  // namespace kernsmith::source

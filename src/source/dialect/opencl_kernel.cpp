#include "source/dialect/opencl_kernel.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/prelude.hpp"
#include "source/refusals.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

// An expression for the code of a type. Only the compiler knows how large a struct is.
std::string probe_expression(const TypeTable::Type& type, TypeCode flags, const std::string& spelling) {
  if (!type.is_struct) return fmt::format("{}UL", type.code | flags);
  const TypeCode known = type.code & ~type_code::size_mask & ~(TypeCode{0xff} << type_code::alignment_shift);
  return fmt::format("{0}UL | sizeof({1}) | (ulong)__alignof__({1}) << {2}", known | flags, spelling,
                     type_code::alignment_shift);
}

// The type of a parameter's elements, without its address space.
std::string spell_element(const Tokens& tokens, const Variables& parameter) {
  std::string text;
  for (std::size_t i = parameter.specifiers.begin; i < parameter.specifiers.end; ++i) {
    if (!is_qualifier(tokens[i])) text += tokens[i].text + " ";
  }
  const Declarator& declarator = parameter.declarators[0];
  bool skip = declarator.is_array;
  for (std::size_t i = declarator.range.begin; i < declarator.range.end; ++i) {
    if (tokens[i] != "[") continue;
    if (!std::exchange(skip, false)) text += spell(tokens, {i, closing(tokens, i) + 1});
    i = closing(tokens, i);
  }
  return text;
}

void expose_local_variables(Declaration& kernel) {
  Tokens& tokens = kernel.tokens;
  const Statement body = parse_statement(tokens, kernel.body.begin);
  for (const Statement& statement : body.children) {
    if (statement.kind != Statement::Simple) continue;
    const Variables variables = parse_variables(tokens, {statement.range.begin, statement.range.end - 1});
    if (!contains(tokens, variables.specifiers, "__local")) continue;
    for (const Declarator& declarator : variables.declarators) {
      if (declarator.pointers > 0 || declarator.name == nowhere) continue;
      tokens[statement.range.end - 1].text += fmt::format(" KS_EXPOSE({})", tokens[declarator.name].text);
    }
  }
}

}  // namespace

void KernelInterfaces::rewrite(Declaration& definition, KernelInfo& kernel, const std::vector<std::string>& hidden) {
  Tokens& tokens = definition.tokens;
  if (unit_.target.needs_whole_barriers) expose_local_variables(definition);
  std::vector<std::string> added;
  std::string before;
  std::string setup;
  std::vector<std::string>& probes = parameter_probes_[kernel.name];
  for (const Variables& parameter : parse_parameters(definition)) {
    const Declarator& declarator = parameter.declarators[0];
    const Range whole{parameter.specifiers.begin, declarator.range.end};
    const std::size_t position = probes.size();
    // C wants a name for every parameter.
    const std::string name =
        declarator.name != nowhere ? tokens[declarator.name].text : fmt::format("ks_unnamed_{}", position);
    const std::string element = spell_element(tokens, parameter);
    TypeTable::Type type = types_.resolve(tokens, parameter.specifiers, declarator);
    type.pointers += declarator.is_array;
    type.is_struct |= element.ends_with(']');
    if (type.pointers > 1 || (type.holds_pointers && type.pointers == 0)) {
      throw CompileError(
          refusal(tokens[whole.begin], fmt::format("the pointer inside the parameter '{}'", name), unit_.target));
    }
    if (declarator.name == nowhere) tokens[whole.end - 1].text += " " + name;
    const TypeCode flags = type.pointers > 0 ? type_code::pointer : 0;
    kernel.types.push_back(type.code | flags);
    probes.push_back(probe_expression(type, flags, element));
    unit_.translation.has_probe |= type.is_struct;
    if (type.pointers > 0 && !kernel.is_local[position]) {
      // A buffer object cannot start at an arbitrary byte, so a view's offset comes beside it.
      added.push_back(fmt::format("ulong ks_offset_{}", position));
      if (declarator.name == nowhere) continue;
      // In a typedef of a pointer, a const before the type is the pointer's own too.
      const bool is_typedef = declarator.pointers == 0 && !declarator.is_array;
      for (std::size_t i = is_typedef ? whole.begin : declarator.range.begin; i < declarator.name; ++i) {
        if (tokens[i] == "const") tokens[i].text.clear();
      }
      setup += fmt::format(" {0} = (__typeof__({0}))(({1} char*){0} + ks_offset_{2});", name,
                           contains(tokens, whole, "__constant") ? "__constant" : "__global", position);
    } else if (type.pointers == 0) {
      // A bool or size_t may not be a parameter, even inside a struct: such values arrive as plain bytes.
      const bool is_bool = type_code::decode(type.code).dtype == DType::Bool;
      const bool is_wide =
          !type.is_struct && (type.code & type_code::size_mask) == 8 && unit_.input.language == Language::Cuda;
      if (!(type.is_struct && unit_.input.language == Language::Cuda) && !is_bool && !is_wide) continue;
      const std::string carrier = fmt::format("ks_bytes_{}_{}", definition.names[0], position);
      before +=
          type.is_struct
              ? fmt::format(
                    "typedef struct __attribute__((aligned(__alignof__({0})))) {{ uchar bytes[sizeof({0})]; }} {1}; ",
                    element, carrier)
              : fmt::format("typedef {} {}; ", is_bool ? "uchar" : "ulong", carrier);
      if (declarator.name != nowhere) {
        setup += fmt::format(
            " {0} {1}; {{ union {{ {2} from; {0} to; }} ks_both; ks_both.from = ks_value_{3}; {1} = ks_both.to; }}",
            element, name, carrier, position);
      }
      erase(tokens, whole);
      tokens[whole.begin].text = fmt::format("{} ks_value_{}", carrier, position);
    }
  }
  added.insert(added.end(), hidden.begin(), hidden.end());
  if (kernel.block_rule == BlockRule::Any)
    added.emplace_back("ulong ks_threads_x, ulong ks_threads_y, ulong ks_threads_z");
  if (probes.empty()) erase(tokens, definition.parameters);
  if (!added.empty()) tokens[definition.parameters.end].text = (probes.empty() ? "" : ", ") + join(added, ", ") + ")";
  tokens[definition.body.begin].text.insert(1, setup);
  tokens[0].text.insert(0, before);
  // The user's code goes on in a line of its own, at its own columns.
  tokens[definition.body.begin].text += "\n";
}

void KernelInterfaces::add_variable(const TypeTable::Type& element, const std::string& element_type,
                                    const std::string& type, const std::string& initial) {
  const std::size_t index = variable_probes_.size() / 2;
  variable_probes_.push_back(probe_expression(element, 0, element_type));
  variable_probes_.push_back("sizeof(" + type + ")");
  unit_.translation.has_probe = true;
  if (initial.empty()) return;
  initializers_ += fmt::format(
      "__kernel void ks_initialize_{}(__global uchar* out) {{\n"
      "  for (size_t i = 0; i < sizeof({}); ++i) out[i] = ((__constant uchar*)&{})[i];\n}}\n",
      index, type, initial);
}

void KernelInterfaces::finish() {
  Translation& translation = unit_.translation;
  if (!translation.has_probe) return;
  std::vector<std::string> probes;
  for (const KernelInfo& kernel : translation.kernels) {
    const std::vector<std::string>& own = parameter_probes_[kernel.name];
    probes.insert(probes.end(), own.begin(), own.end());
  }
  probes.insert(probes.end(), variable_probes_.begin(), variable_probes_.end());
  std::string text = "#line 1 \"<kernsmith>\"\n" + initializers_ + "__kernel void ks_probe(__global ulong* out) {\n";
  for (std::size_t i = 0; i < probes.size(); ++i) text += fmt::format("  out[{}] = {};\n", i, probes[i]);
  add_names(text, translation.names);
  translation.code += text + "}\n";
}

}  // namespace kernsmith::source

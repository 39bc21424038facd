#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/dialect/address_spaces.hpp"
#include "source/dialect/c_subset.hpp"
#include "source/kernel_traits.hpp"
#include "source/prelude.hpp"
#include "source/refusals.hpp"
#include "source/statement.hpp"
#include "source/textures/textures.hpp"

namespace kernsmith::source {
namespace {

// Storage that OpenCL cannot declare where CUDA does. A kernel owns it, and passes it to the functions that use it.
struct Storage {
  enum Kind { Variable, Shared, DynamicShared };

  Kind kind;
  std::string name;
  std::string type;       // A typedef.
  std::size_t owner;      // The declaration through which it is reached.
  std::size_t index = 0;  // Of a variable, in the translation's list.
};

class StorageLowering {
 public:
  StorageLowering(const Unit& unit, const TypeTable& types, KernelInterfaces& interfaces)
      : unit_(unit), types_(types), interfaces_(interfaces) {}

  void lower(std::size_t index) {
    Declaration& declaration = unit_.declarations[index];
    if (declaration.kind == Declaration::Variable) lower_file_scope(declaration, index);
    if (declaration.kind != Declaration::Function || !contains(declaration.tokens, declaration.body, "__shared__"))
      return;
    const Statement body = parse_statement(declaration.tokens, declaration.body.begin);
    lower_in_block(declaration, index, body, declaration.is_kernel());
    declaration.refresh();
  }

  const std::vector<Storage>& storage() const { return storage_; }
  Symbols take_globals() { return std::move(globals_); }
  /// The typedefs of the shared memory that was declared inside functions.
  const Declarations& typedefs() const { return typedefs_; }

 private:
  static std::string element_type(const Tokens& tokens, Range specifiers) {
    std::string text;
    for (std::size_t i = specifiers.begin; i < specifiers.end; ++i) {
      const std::size_t past = skip_attribute(tokens, i);
      if (past > i) {
        i = past - 1;
      } else if (!is_qualifier(tokens[i]) || tokens[i] == "volatile") {
        text += tokens[i].text + " ";
      }
    }
    return text;
  }

  // Registers the declarator's storage under `name`, and returns the typedef of its type.
  std::string add(const Tokens& tokens, const Variables& variables, const Declarator& declarator, Storage::Kind kind,
                  const std::string& name, std::size_t owner) {
    if (declarator.pointers > 0 || declarator.name == nowhere) {
      throw CompileError(
          refusal(tokens[declarator.range.begin], "a pointer in shared, constant or device memory", unit_.target));
    }
    const std::string element = element_type(tokens, variables.specifiers);
    Range extents{declarator.name + 1,
                  declarator.initializer.empty() ? declarator.range.end : declarator.initializer.begin - 1};
    std::string leading;
    if (kind == Storage::DynamicShared || matches(tokens, extents.begin, "[ ]")) {
      extents.begin = closing(tokens, extents.begin) + 1;
      if (kind == Storage::Variable) leading = fmt::format("[sizeof({0}_initial) / sizeof({0}_initial[0])]", name);
    }
    const Storage storage{kind, name, name + "_type", owner, unit_.translation.variables.size()};
    const Space space = kind == Storage::Variable ? Space::Global : Space::Local;
    const bool is_struct = types_.resolve(tokens, variables.specifiers, declarator).is_struct;
    globals_[name] = {space, false, declarator.is_array || is_struct,
                      kind == Storage::DynamicShared ? fmt::format("((__local {}*)ks_dynamic_shared)", storage.type)
                                                     : fmt::format("(*{})", name)};
    storage_.push_back(storage);
    return fmt::format("typedef {}{}{}{};", element, storage.type, leading, spell(tokens, extents));
  }

  void lower_file_scope(Declaration& declaration, std::size_t index) {
    Tokens& tokens = declaration.tokens;
    const Variables variables = parse_variables(tokens, {0, tokens.size() - 1});
    const bool shared = declaration.has_specifier("__shared__");
    if (!shared && module_variables(declaration).empty()) {
      for (const Declarator& declarator : variables.declarators) {
        const bool is_struct = types_.resolve(tokens, variables.specifiers, declarator).is_struct;
        globals_[at(tokens, declarator.name).text] = {Space::Constant, false, declarator.is_array || is_struct, ""};
      }
      for (std::size_t i = 0; i < variables.specifiers.end; ++i) {
        if (tokens[i] == "__constant__" || tokens[i] == "__device__" || tokens[i] == "static") tokens[i].text.clear();
      }
      tokens[0].text.insert(0, "__constant ");
      return;
    }
    const Storage::Kind kind = !shared                               ? Storage::Variable
                               : declaration.has_specifier("extern") ? Storage::DynamicShared
                                                                     : Storage::Shared;
    const std::string element = element_type(tokens, variables.specifiers);
    std::string text;
    for (const Declarator& declarator : variables.declarators) {
      const std::string name = at(tokens, declarator.name).text;
      const std::string initial = declarator.initializer.empty() ? "" : name + "_initial";
      if (!initial.empty()) {
        text += fmt::format("__constant {}{} {}; ", element, initial,
                            spell(tokens, {declarator.name + 1, declarator.range.end}));
      }
      text += add(tokens, variables, declarator, kind, name, index);
      if (shared) continue;
      if (!name.starts_with(renaming_prefix)) reject(tokens[0], "this is no valid declaration of a variable");
      interfaces_.add_variable(types_.resolve(tokens, variables.specifiers, declarator), element, storage_.back().type,
                               initial);
      unit_.translation.variables.push_back({name.substr(renaming_prefix.size()), name});
    }
    erase(tokens, declaration.all());
    tokens[0].text = text;
  }

  // Only the outermost block of a kernel may declare local memory. Any other gets a name of its own at file scope.
  void lower_in_block(Declaration& function, std::size_t index, const Statement& block, bool outermost) {
    Tokens& tokens = function.tokens;
    for (const Statement& statement : block.children) {
      lower_in_block(function, index, statement, false);
      const Range range{statement.range.begin, statement.range.end - 1};
      if (statement.kind != Statement::Simple || !contains(tokens, range, "__shared__")) continue;
      const bool dynamic = contains(tokens, range, "extern");
      if (outermost && !dynamic) {
        // CUDA code reads shared arrays through wider types, which needs more than their own alignment.
        for (const Declarator& declarator : parse_variables(tokens, range).declarators) {
          if (declarator.is_array) tokens[declarator.range.end - 1].text += " __attribute__((aligned(16)))";
        }
        continue;
      }
      const Variables variables = parse_variables(tokens, range);
      for (const Declarator& declarator : variables.declarators) {
        const std::string old_name = at(tokens, declarator.name).text;
        const std::string name = fmt::format("{}{}_{}", renaming_prefix, old_name, storage_.size());
        Token definition = tokens[range.begin];
        definition.text =
            add(tokens, variables, declarator, dynamic ? Storage::DynamicShared : Storage::Shared, name, index);
        typedefs_.push_back({.tokens = {definition}});
        for (std::size_t i = range.end; i < block.range.end; ++i) {
          if (tokens[i] == old_name && tokens[i - 1] != "." && tokens[i - 1] != "->") tokens[i].text = name;
        }
      }
      erase(tokens, range);
    }
  }

  const Unit& unit_;
  const TypeTable& types_;
  KernelInterfaces& interfaces_;
  std::vector<Storage> storage_;
  Symbols globals_;
  Declarations typedefs_;
};

// What `function` needs from its caller; for a kernel, `setup` gets the declarations of its shared memory.
Hidden hidden_needs(const std::vector<Storage>& storage, const std::vector<std::size_t>& reach, KernelInfo* kernel,
                    std::string& setup) {
  Hidden hidden;
  bool dynamic = false;
  for (const Storage& item : storage) {
    if (!std::binary_search(reach.begin(), reach.end(), item.owner)) continue;
    dynamic |= item.kind == Storage::DynamicShared;
    if (item.kind == Storage::DynamicShared) continue;
    if (item.kind == Storage::Shared && kernel != nullptr) {
      setup += fmt::format(
          " __local {0} {1}_data __attribute__((aligned(16))); __local {0}* {1} = &{1}_data; KS_EXPOSE({1}_data)",
          item.type, item.name);
      continue;
    }
    // A kernel may not take a pointer to a struct with a bool in it, so it takes bytes.
    if (kernel != nullptr) {
      kernel->variables.push_back(item.index);
      hidden.parameters.push_back(fmt::format("__global char* restrict {}_data", item.name));
      setup += fmt::format(" __global {0}* {1} = (__global {0}*){1}_data;", item.type, item.name);
      continue;
    }
    hidden.parameters.push_back(
        fmt::format("{} {}* {}", item.kind == Storage::Shared ? "__local" : "__global", item.type, item.name));
    hidden.arguments.push_back(item.name);
  }
  if (kernel != nullptr) kernel->dynamic_shared = dynamic;
  if (dynamic) {
    hidden.parameters.emplace_back("__local float4* ks_dynamic_shared");
    hidden.arguments.emplace_back("ks_dynamic_shared");
  }
  return hidden;
}

void add_prelude(const Unit& unit) {
  Translation& translation = unit.translation;
  NameSet& names = translation.names;
  for (const std::string& name : translation.declared) names.erase(std::string(renaming_prefix) + name);
  std::string functions = texture_prelude(names, unit.target);
  functions.insert(0, select_prelude("source/prelude/cuda_portable.h", names));
  functions.insert(0, select_prelude("source/prelude/cuda_in_opencl.h", names));
  translation.prelude = select_prelude("source/prelude/opencl_base.h", names) +
                        define_builtin_types(names, translation.declared, Language::Cuda, Dialect::OpenclC);
  // NVIDIA's compiler declares some of CUDA's intrinsics for its own use, so ours go by other names.
  static const Words keywords("__global __local __constant __private __kernel");
  for (const std::string& name : names) {
    const bool is_intrinsic =
        name.starts_with("__") && !name.ends_with("_") && !name.starts_with("__builtin") && !keywords(name);
    if (is_intrinsic && functions.find("#define " + name) == std::string::npos) {
      translation.prelude += fmt::format("#undef {0}\n#define {0} {1}{0}\n", name, renaming_prefix);
    }
  }
  translation.prelude += functions;
}

// Only a malformed head reads differently once it is rewritten.
std::size_t definition_of(const KernelInfo& kernel, const Unit& unit, const References& references) {
  for (const std::size_t index : references.declaring(kernel.symbol)) {
    if (unit.declarations[index].is_kernel() && !unit.declarations[index].body.empty()) return index;
  }
  fail<CompileError>("{}: error: the kernel '{}' has no valid head", unit.input.rendered.files[0], kernel.name);
}

}  // namespace

void cuda_to_opencl(const Unit& unit) {
  Declarations& declarations = unit.declarations;
  Translation& translation = unit.translation;
  std::erase_if(declarations, [](const Declaration& declaration) {
    return declaration.kind == Declaration::Frame && declaration.tokens[0].kind != Token::Directive;
  });
  Names aliased;
  for (Declaration& declaration : declarations) {
    if (declaration.kind != Declaration::Frame) respell_as_c(declaration, translation.declared, unit.target);
    if (!declaration.has_specifier("typedef")) continue;
    for (const Declarator& alias :
         parse_variables(declaration.tokens, {0, declaration.tokens.size() - 1}).declarators) {
      aliased.insert(at(declaration.tokens, alias.name).text);
    }
  }
  const References references(declarations);
  const TypeTable types(declarations, Language::Cuda);
  KernelInterfaces interfaces(unit, types);
  StorageLowering lowering(unit, types, interfaces);
  translation.variables.clear();
  for (std::size_t i = 0; i < declarations.size(); ++i) lowering.lower(i);

  std::map<std::string, Hidden> hidden;
  std::string no_setup;
  std::vector<bool> needs_storage(declarations.size());
  for (const Storage& item : lowering.storage()) needs_storage[item.owner] = true;
  references.flag_users(needs_storage);
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    if (!needs_storage[i] || declarations[i].kind != Declaration::Function || declarations[i].is_kernel()) continue;
    hidden[declarations[i].names[0]] = hidden_needs(lowering.storage(), references.reach({i}), nullptr, no_setup);
  }
  AddressSpaces spaces(unit, types, lowering.take_globals(), std::move(hidden));
  Declarations kernels;
  for (KernelInfo& kernel : translation.kernels) {
    if (!kernel.refusal.empty()) continue;
    kernel.symbol.insert(0, renaming_prefix);
    const std::size_t index = definition_of(kernel, unit, references);
    Declaration definition = spaces.rewrite_kernel(declarations[index]);
    std::string setup;
    const Hidden needs = hidden_needs(lowering.storage(), references.reach({index}), &kernel, setup);
    for (Token& token : definition.tokens) {
      if (token == "__global__") token.text = "__kernel";
    }
    interfaces.rewrite(definition, kernel, needs.parameters);
    definition.tokens[definition.body.begin].text += setup;
    kernels.push_back(std::move(definition));
  }

  // Functions come last, since their hidden parameters may have types that the source declares below them.
  std::erase_if(declarations, [](const Declaration& declaration) { return declaration.kind == Declaration::Function; });
  for (Declaration& declaration : declarations) {
    if (declaration.kind == Declaration::Type || !declaration.body.empty()) complete_c_types(declaration, aliased);
  }
  for (const Declarations& more : {lowering.typedefs(), spaces.take_functions(), kernels}) {
    declarations.insert(declarations.end(), more.begin(), more.end());
  }
  emit_code(unit);
  interfaces.finish();
  add_prelude(unit);
}

}  // namespace kernsmith::source

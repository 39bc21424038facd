#pragma once

#include <unordered_map>

#include "source/dialect/dialects.hpp"

namespace kernsmith::source {

/// Resolves C types through the source's typedefs. OpenCL C has no templates that could report them.
class TypeTable {
 public:
  TypeTable(const Declarations& declarations, Language language);

  struct Type {
    TypeCode code = 0;       ///< Of what a pointer points to. Only the flags are set for a struct.
    bool is_struct = false;  ///< Or anything else whose size only the compiler knows.
    bool holds_pointers = false;
    int pointers = 0;
  };

  Type resolve(const Tokens& tokens, Range specifiers, const Declarator& declarator) const;
  bool is_type_name(const std::string& name) const;

 private:
  Type resolve_specifiers(const Tokens& tokens, Range specifiers) const;
  std::optional<Type> find(const std::string& name) const;

  Language language_;
  std::unordered_map<std::string, Type> types_;
};

/// Gives kernels the parameters that a launch passes in OpenCL, and writes the probe kernel.
class KernelInterfaces {
 public:
  KernelInterfaces(const Unit& unit, const TypeTable& types) : unit_(unit), types_(types) {}

  /// Rewrites the parameters of `definition`, and records their types in `kernel`. `hidden` stands between the offsets
  /// and the thread counts. The declaration's outline is stale afterwards.
  void rewrite(Declaration& definition, KernelInfo& kernel, const std::vector<std::string>& hidden);

  /// Adds the variable whose type is the typedef `type`. `initial` is its initializer, or empty.
  void add_variable(const TypeTable::Type& element, const std::string& element_type, const std::string& type,
                    const std::string& initial);

  /// Appends the probe and the initializers to the code, where they are needed.
  void finish();

 private:
  const Unit& unit_;
  const TypeTable& types_;
  std::unordered_map<std::string, std::vector<std::string>> parameter_probes_;
  std::vector<std::string> variable_probes_;
  std::string initializers_;
};

}  // namespace kernsmith::source

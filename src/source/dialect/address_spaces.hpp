#pragma once

#include <map>

#include "source/dialect/opencl_kernel.hpp"

namespace kernsmith::source {

enum class Space { Private, Global, Local, Constant, Generic };

/// What a name of CUDA source means in OpenCL.
struct Symbol {
  Space space = Space::Private;  ///< Of what a pointer points to, and otherwise of the variable itself.
  bool is_pointer = false;
  bool is_aggregate = false;  ///< An array or a struct, a part of which can be a pointer's target.
  std::string replacement;    ///< What stands for it, if not its name.
};

using Symbols = std::unordered_map<std::string, Symbol>;

/// What functions need beyond their own parameters: variables and shared memory, which OpenCL passes down from a
/// kernel.
struct Hidden {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
};

/// Gives every pointer of CUDA source an address space. A pointer takes the space of what it starts from, and a
/// function is written out once for each combination of spaces that it is called with.
class AddressSpaces {
 public:
  /// `globals` are the names at file scope; `hidden` is by function name.
  AddressSpaces(const Unit& unit, const TypeTable& types, Symbols globals, std::map<std::string, Hidden> hidden);

  /// Rewrites `kernel`, and the functions that it calls. Throws CompileError.
  Declaration rewrite_kernel(const Declaration& kernel);

  /// The functions written so far, each after those that it calls.
  Declarations take_functions() { return std::move(functions_); }

 private:
  class Walk;

  struct Instance {
    std::string name;
    Space result = Space::Private;
  };

  const Instance& instantiate(const Declaration& function, const std::vector<Space>& spaces, const Token& call);
  Declaration rewrite(const Declaration& function, const std::vector<Space>& spaces, Space& result);

  const Unit& unit_;
  const TypeTable& types_;
  Symbols globals_;
  std::map<std::string, Hidden> hidden_;
  std::map<std::string, const Declaration*> definitions_;
  Names pointer_fields_;
  std::map<std::string, Instance> instances_;
  std::vector<std::string> open_calls_;
  Declarations functions_;
};

}  // namespace kernsmith::source

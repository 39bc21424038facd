#pragma once

#include <memory>
#include <span>
#include <unordered_map>

#include "source/token.hpp"

namespace kernsmith::source {

struct Macro {
  bool function_like = false;
  bool variadic = false;  ///< The last parameter takes the remaining arguments.
  std::vector<std::string> parameters;
  Tokens body;
};

/// Definitions by name. A null entry hides a definition that would otherwise apply.
using MacroTable = std::unordered_map<std::string, std::shared_ptr<const Macro>>;

/// Adds the definition in `range`, which is what follows "#define". Throws CompileError.
void define(MacroTable& table, const Tokens& tokens, Range range);

/// The definitions in `lines`, one on each, written without "#define".
MacroTable macro_table(std::string_view lines);

/// The macros in force, and their expansion by the rules of C.
class Macros {
 public:
  /// `standard` applies wherever the source has no definition of its own, and must outlive this object.
  explicit Macros(const MacroTable& standard) : standard_(&standard) {}

  MacroTable& table() { return table_; }
  const Macro* find(const std::string& name) const;

  /// The macros that were expanded or tested.
  const Names& consulted() const { return consulted_; }
  bool is_defined(const std::string& name);

  /// Appends the expansion of `input` to `output`. Throws CompileError.
  void expand(Tokens input, Tokens& output);

 private:
  class Input;

  bool expand_special(Token& token, Input& input, Tokens& output);
  void descend(const Token& call);
  void charge(const Token& call, std::span<const Token> tokens);
  Tokens substitute(const Macro& macro, const Token& call, const std::vector<Tokens>& arguments);

  const MacroTable* standard_;
  MacroTable table_;
  Names consulted_;
  std::vector<const Macro*> active_;
  std::size_t produced_ = 0;
  std::size_t produced_bytes_ = 0;
  int depth_ = 0;
  int counter_ = 0;
};

}  // namespace kernsmith::source

#pragma once

#include "source/token.hpp"

namespace kernsmith::source {

/// One declaration at file, namespace or class scope. Only its outline is read; the compiler parses the rest.
struct Declaration {
  enum Kind {
    Frame,  ///< The opening or closing of a namespace, or a directive.
    Function,
    Variable,
    Type,  ///< A class, enumeration, typedef, alias or using-declaration.
    Other,
  };

  Kind kind = Other;
  Tokens tokens;
  std::string scope;               ///< The enclosing namespaces, as "a::b::".
  std::vector<std::string> names;  ///< What it declares, enumerators included.
  bool is_template = false;
  /// Of a kernel template: the names in the arguments of the instance that is wanted.
  std::vector<std::string> also_uses;
  std::size_t name_at = nowhere;  ///< Of a function.
  Range parameters;               ///< Of a function, between its brackets.
  Range body;                     ///< Of a function or class, braces included.

  Range all() const { return {0, tokens.size()}; }
  /// Whether `word` stands before a function's name, or outside the brackets of anything else.
  bool has_specifier(std::string_view word) const;
  bool is_kernel() const { return kind == Function && (has_specifier("__global__") || has_specifier("__kernel")); }
  /// Reads the outline again after a rewrite.
  void refresh();
};

using Declarations = std::vector<Declaration>;

/// Throws CompileError at unbalanced brackets.
Declarations split_declarations(const Tokens& tokens, Range range);

/// One name of a declaration with its decorations, such as "*p = q" in "int i, *p = q".
struct Declarator {
  Range range;
  std::size_t name = nowhere;  ///< `nowhere` if it has none.
  Range initializer;           ///< After the '='.
  int pointers = 0;
  bool is_array = false;
  bool is_reference = false;
};

/// A parameter, or a declaration of variables or typedefs without its ';'.
struct Variables {
  Range specifiers;  ///< The type that all declarators share.
  std::vector<Declarator> declarators;
};

Variables parse_variables(const Tokens& tokens, Range range);

/// The parameters of a function; none for "(void)".
std::vector<Variables> parse_parameters(const Declaration& function);

/// The words of C's arithmetic types, with "void" and "bool".
bool is_type_keyword(const Token& token);

/// Qualifiers, storage classes and address spaces, of both languages.
bool is_qualifier(const Token& token);

/// The end of the attribute that starts at `index`, such as "__align__(16)"; `index` if none does.
std::size_t skip_attribute(const Tokens& tokens, std::size_t index);

}  // namespace kernsmith::source

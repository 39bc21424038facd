#pragma once

#include "source/token.hpp"

namespace kernsmith::source {

/// The outline of a statement in a function's body.
struct Statement {
  enum Kind {
    Simple,  ///< A declaration, an expression or a jump, with its ';'.
    Block,
    If,
    Loop,
    Switch,
    Label,  ///< A label, a case or a directive.
  };

  Kind kind = Simple;
  Range range;
  Range header;  ///< Between the brackets of an if, a loop or a switch.
  std::vector<Statement> children;
};

/// Reads the statement that starts at `index`. Throws CompileError past 200 levels of nesting.
Statement parse_statement(const Tokens& tokens, std::size_t index);

bool is_assignment(const Token& token);

/// Whether the operator at `index` has no left operand.
bool is_unary(const Tokens& tokens, std::size_t index);

/// Whether `range` only computes with variables and thread indices: no memory, calls or increments.
bool is_pure(const Tokens& tokens, Range range);

}  // namespace kernsmith::source

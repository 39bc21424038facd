#pragma once

#include <functional>

#include "solvers/ode/model/system.hpp"
#include "solvers/ode/sbml/library.hpp"

namespace kernsmith::ode {

/// Turns MathML into terms, with a model's functions written out in place.
class MathReader {
 public:
  using Scope = std::map<std::string, Term>;

  /// The model's names, and what rateOf gives for one of them. Both outlive it.
  MathReader(System& system, const Scope& globals, std::function<Term(Term)> rate_of)
      : system_(system), globals_(globals), rate_of_(std::move(rate_of)) {}

  void define(const FunctionDefinition_t* function);

  /// No term for null. Throws ArgumentError and UnsupportedError.
  Term read(const ASTNode_t* node, const Scope& locals = {});

 private:
  Term name(const std::string& word, const Scope& locals) const;
  Term call(const std::string& word, const Terms& arguments);
  Term operation(const ASTNode_t* node, const Terms& operands);

  System& system_;
  const Scope& globals_;
  std::function<Term(Term)> rate_of_;
  std::map<std::string, const FunctionDefinition_t*> functions_;
  std::map<std::pair<std::string, Terms>, Term> calls_;
  int call_depth_ = 0;
  int depth_ = 0;
};

}  // namespace kernsmith::ode

#include "solvers/ode/sbml/math.hpp"

#include <charconv>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "formula/terms.hpp"

namespace kernsmith::ode {
namespace {

constexpr int deepest_math = 5000;
constexpr int deepest_calls = 100;
constexpr std::size_t most_calls = 200'000;
constexpr double avogadro = 6.02214179e23;  // As SBML fixes it.

struct Plain {
  ASTNodeType_t type;
  std::string_view name;
  /// The function is of 1/x, or is 1/f(x).
  enum { Same, OfReciprocal, Reciprocal } form = Same;
};

constexpr Plain plain_functions[] = {{AST_DIVIDE, "divide"},
                                     {AST_POWER, "pow"},
                                     {AST_FUNCTION_POWER, "pow"},
                                     {AST_FUNCTION_ABS, "abs"},
                                     {AST_FUNCTION_CEILING, "ceil"},
                                     {AST_FUNCTION_FLOOR, "floor"},
                                     {AST_FUNCTION_EXP, "exp"},
                                     {AST_FUNCTION_LN, "log"},
                                     {AST_FUNCTION_FACTORIAL, "factorial"},
                                     {AST_FUNCTION_MIN, "min"},
                                     {AST_FUNCTION_MAX, "max"},
                                     {AST_LOGICAL_NOT, "logical_not"},
                                     {AST_RELATIONAL_NEQ, "not_equal"},
                                     {AST_FUNCTION_SIN, "sin"},
                                     {AST_FUNCTION_COS, "cos"},
                                     {AST_FUNCTION_TAN, "tan"},
                                     {AST_FUNCTION_SINH, "sinh"},
                                     {AST_FUNCTION_COSH, "cosh"},
                                     {AST_FUNCTION_TANH, "tanh"},
                                     {AST_FUNCTION_ARCSIN, "asin"},
                                     {AST_FUNCTION_ARCCOS, "acos"},
                                     {AST_FUNCTION_ARCTAN, "atan"},
                                     {AST_FUNCTION_ARCSINH, "asinh"},
                                     {AST_FUNCTION_ARCCOSH, "acosh"},
                                     {AST_FUNCTION_ARCTANH, "atanh"},
                                     {AST_FUNCTION_CSC, "sin", Plain::Reciprocal},
                                     {AST_FUNCTION_SEC, "cos", Plain::Reciprocal},
                                     {AST_FUNCTION_COT, "tan", Plain::Reciprocal},
                                     {AST_FUNCTION_CSCH, "sinh", Plain::Reciprocal},
                                     {AST_FUNCTION_SECH, "cosh", Plain::Reciprocal},
                                     {AST_FUNCTION_COTH, "tanh", Plain::Reciprocal},
                                     {AST_FUNCTION_ARCCSC, "asin", Plain::OfReciprocal},
                                     {AST_FUNCTION_ARCSEC, "acos", Plain::OfReciprocal},
                                     {AST_FUNCTION_ARCCOT, "atan", Plain::OfReciprocal},
                                     {AST_FUNCTION_ARCCSCH, "asinh", Plain::OfReciprocal},
                                     {AST_FUNCTION_ARCSECH, "acosh", Plain::OfReciprocal},
                                     {AST_FUNCTION_ARCCOTH, "atanh", Plain::OfReciprocal}};

Term plain_function(ASTNodeType_t type, Terms operands) {
  const auto* const found = std::ranges::find(plain_functions, type, &Plain::type);
  if (found == std::end(plain_functions) || operands.empty()) return {};
  if (found->form == Plain::OfReciprocal) operands[0] = 1 / operands[0];
  const Term result = formula::call_named(found->name, operands);
  return result && found->form == Plain::Reciprocal ? 1 / result : result;
}

Term folded(Op op, Term result, const Terms& operands) {
  for (const Term operand : operands) result = apply(op, result, operand);
  return result;
}

// Such as a < b < c.
Term chain(std::string_view comparison, Term result, const Terms& x) {
  for (std::size_t i = 1; i < x.size(); ++i)
    result = apply(Op::And, result, formula::call_named(comparison, {x[i - 1], x[i]}));
  return result;
}

Term root_of(Term degree, Term x) {
  if (degree.is(2)) return apply(Op::Sqrt, x);
  if (!degree.is_constant() || std::fabs(std::fmod(degree.value(), 2)) != 1) return apply(Op::Pow, x, 1 / degree);
  return formula::call_named("sign", {x}) * apply(Op::Pow, apply(Op::Abs, x), 1 / degree);
}

}  // namespace

void MathReader::define(const FunctionDefinition_t* function) {
  functions_[or_empty(KS_SBML(FunctionDefinition_getId)(function))] = function;
}

Term MathReader::read(const ASTNode_t* node, const Scope& locals) {
  if (node == nullptr) return {};
  if (KS_SBML(ASTNode_getType)(node) == AST_NAME) return name(or_empty(KS_SBML(ASTNode_getName)(node)), locals);
  if (++depth_ > deepest_math) fail<ArgumentError>("its math is nested more than {} deep", deepest_math);
  Terms operands;
  for (unsigned i = 0; i < KS_SBML(ASTNode_getNumChildren)(node); ++i)
    operands.push_back(read(KS_SBML(ASTNode_getChild)(node, i), locals));
  const Term result = operation(node, operands);
  --depth_;
  if (result) return result;
  const char* const word = KS_SBML(ASTNode_getName)(node);
  fail<UnsupportedError>("the MathML {} with {} is not supported", word != nullptr ? printable(word) : "operator",
                         format_count(operands.size(), "argument"));
}

Term MathReader::name(const std::string& word, const Scope& locals) const {
  if (const auto found = locals.find(word); found != locals.end()) return found->second;
  if (const auto found = globals_.find(word); found != globals_.end()) return found->second;
  fail<ArgumentError>("'{:.60}' is not defined", printable(word));
}

Term MathReader::call(const std::string& word, const Terms& arguments) {
  if (const auto known = calls_.find({word, arguments}); known != calls_.end()) return known->second;
  const auto found = functions_.find(word);
  const ASTNode_t* body = found == functions_.end() ? nullptr : KS_SBML(FunctionDefinition_getBody)(found->second);
  if (body == nullptr) fail<ArgumentError>("the function '{:.60}' is not defined", printable(word));
  if (const unsigned count = KS_SBML(FunctionDefinition_getNumArguments)(found->second); count != arguments.size())
    fail<ArgumentError>("the function {} takes {}, not {}", word, format_count(count, "argument"), arguments.size());
  if (++call_depth_ > deepest_calls)
    fail<ArgumentError>("the function {} calls itself, or calls are nested more than {} deep", word, deepest_calls);
  if (calls_.size() >= most_calls) fail<ArgumentError>("its functions come to more than {} calls", most_calls);
  Scope bound;
  for (unsigned i = 0; i < arguments.size(); ++i)
    bound[or_empty(KS_SBML(ASTNode_getName)(KS_SBML(FunctionDefinition_getArgument)(found->second, i)))] = arguments[i];
  const Term result = read(body, bound);
  --call_depth_;
  return calls_[{word, arguments}] = result;
}

Term MathReader::operation(const ASTNode_t* node, const Terms& x) {
  formula::Graph& graph = system_.graph;
  const Term zero = graph.constant(0), one = graph.constant(1);
  const std::size_t count = x.size();
  switch (const ASTNodeType_t type = KS_SBML(ASTNode_getType)(node)) {
    case AST_INTEGER: return graph.constant(static_cast<double>(KS_SBML(ASTNode_getInteger)(node)));
    case AST_REAL:
    case AST_RATIONAL: return graph.constant(KS_SBML(ASTNode_getReal)(node));
    // As one decimal number, which is rounded once.
    case AST_REAL_E: {
      const std::string digits =
          fmt::format("{}e{}", KS_SBML(ASTNode_getMantissa)(node), KS_SBML(ASTNode_getExponent)(node));
      double number = 0;
      const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
      const bool is_read = error == std::errc() && end == digits.data() + digits.size();
      return graph.constant(is_read ? number : KS_SBML(ASTNode_getReal)(node));
    }
    case AST_NAME_TIME: return system_.time;
    case AST_NAME_AVOGADRO: return graph.constant(avogadro);
    case AST_CONSTANT_E: return graph.constant(std::numbers::e);
    case AST_CONSTANT_PI: return graph.constant(std::numbers::pi);
    case AST_CONSTANT_TRUE: return one;
    case AST_CONSTANT_FALSE: return zero;
    case AST_PLUS: return folded(Op::Add, zero, x);
    case AST_TIMES: return folded(Op::Multiply, one, x);
    case AST_MINUS: return count == 1 ? -x[0] : count == 2 ? x[0] - x[1] : Term();
    case AST_LOGICAL_AND: return folded(Op::And, one, x);
    case AST_LOGICAL_OR: return folded(Op::Or, zero, x);
    case AST_LOGICAL_XOR: {
      Term is_odd = zero;
      for (const Term each : x) is_odd = select(each, apply(Op::Not, is_odd), is_odd);
      return is_odd;
    }
    case AST_LOGICAL_IMPLIES: return count == 2 ? apply(Op::Or, apply(Op::Not, x[0]), x[1]) : Term();
    case AST_RELATIONAL_EQ: return chain("equal", one, x);
    case AST_RELATIONAL_LT: return chain("less", one, x);
    case AST_RELATIONAL_LEQ: return chain("less_equal", one, x);
    case AST_RELATIONAL_GT: return chain("greater", one, x);
    case AST_RELATIONAL_GEQ: return chain("greater_equal", one, x);
    case AST_FUNCTION_ROOT: return count == 1 ? apply(Op::Sqrt, x[0]) : count == 2 ? root_of(x[0], x[1]) : Term();
    case AST_FUNCTION_LOG:
      return count == 2 ? apply(Op::Log, x[1]) / apply(Op::Log, x[0]) : formula::call_named("log10", x);
    case AST_FUNCTION_QUOTIENT: return count == 2 ? apply(Op::Trunc, x[0] / x[1]) : Term();
    case AST_FUNCTION_REM: return count == 2 ? x[0] - x[1] * apply(Op::Trunc, x[0] / x[1]) : Term();
    case AST_FUNCTION_PIECEWISE: {
      Term result = count % 2 == 1 ? x.back() : graph.constant(NAN);
      for (std::size_t i = count / 2; i-- > 0;) result = select(x[2 * i + 1], x[2 * i], result);
      return result;
    }
    case AST_FUNCTION_RATE_OF: return count == 1 ? rate_of_(x[0]) : Term();
    case AST_FUNCTION_DELAY: throw UnsupportedError("the delay function is not supported");
    case AST_FUNCTION: return call(or_empty(KS_SBML(ASTNode_getName)(node)), x);
    default: return plain_function(type, x);
  }
}

}  // namespace kernsmith::ode

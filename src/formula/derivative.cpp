#include <numbers>

#include "formula/rewrite.hpp"

namespace kernsmith::formula {
namespace {

Term smaller(Term a, double b) { return apply(Op::Less, a, a.graph().constant(b)); }

Term exprel_slope(Term x) {
  const Term series = 0.5 + x * (1.0 / 3 + x * (1.0 / 8 + x / 30));
  return select(smaller(apply(Op::Abs, x), 1e-3), series, (apply(Op::Exp, x) - apply(Op::Exprel, x)) / x);
}

// Of the function `y` of one operand.
Term slope_of(Term y) {
  const Term x = y[0];
  switch (y.op()) {
    case Op::Negative: return y.graph().constant(-1);
    case Op::Sqrt: return 0.5 / y;
    case Op::Abs: return 1 - 2 * smaller(x, 0);
    case Op::Exp: return y;
    case Op::Exp2: return std::numbers::ln2 * y;
    case Op::Expm1: return y + 1;
    case Op::Exprel: return exprel_slope(x);
    case Op::OverExprel: return -(y * y) * exprel_slope(x);
    case Op::Log: return 1 / x;
    case Op::Log1p: return 1 / (1 + x);
    case Op::Sin: return apply(Op::Cos, x);
    case Op::Cos: return -apply(Op::Sin, x);
    case Op::Tan: return 1 + y * y;
    case Op::Asin: return 1 / apply(Op::Sqrt, 1 - x * x);
    case Op::Acos: return -1 / apply(Op::Sqrt, 1 - x * x);
    case Op::Atan: return 1 / (1 + x * x);
    case Op::Sinh: return apply(Op::Cosh, x);
    case Op::Cosh: return apply(Op::Sinh, x);
    case Op::Tanh: return 1 - y * y;
    case Op::Asinh: return 1 / apply(Op::Sqrt, x * x + 1);
    case Op::Acosh: return 1 / apply(Op::Sqrt, x * x - 1);
    case Op::Atanh: return 1 / (1 - x * x);
    // No device has the digamma function.
    default: return (apply(y.op(), x + 1e-5) - apply(y.op(), x - 1e-5)) / 2e-5;
  }
}

// From those of its operands.
Term chained(Term y, const std::array<Term, 3>& d) {
  if (y.arity() == 1) return slope_of(y) * d[0];
  const Term a = y[0], b = y[1];
  switch (y.op()) {
    case Op::Add: return d[0] + d[1];
    case Op::Subtract: return d[0] - d[1];
    case Op::Multiply: return d[0] * b + a * d[1];
    case Op::Divide: return (d[0] - y * d[1]) * (1 / b);
    case Op::Pow: return b * apply(Op::Pow, a, b - 1) * d[0] + y * apply(Op::Log, a) * d[1];
    case Op::Min: return select(apply(Op::Less, a, b), d[0], d[1]);
    case Op::Max: return select(apply(Op::Less, b, a), d[0], d[1]);
    case Op::Atan2: return (b * d[0] - a * d[1]) * (1 / (a * a + b * b));
    default: return select(a, d[1], d[2]);
  }
}

}  // namespace

Terms derivatives(const Terms& terms, Term variable) {
  const Term zero = variable.graph().constant(0);
  Bindings slopes{{variable, variable.graph().constant(1)}};
  const auto slope = [&](Term term) {
    const auto found = slopes.find(term);
    return found == slopes.end() ? zero : found->second;
  };
  for (const Term term : dependents(terms, {variable})) {
    if (term == variable || is_stepwise(term.op())) continue;
    std::array<Term, 3> inner;
    for (int i = 0; i < term.arity(); ++i) inner[i] = slope(term[i]);
    slopes[term] = chained(term, inner);
  }
  Terms results;
  for (const Term term : terms) results.push_back(slope(term));
  return results;
}

}  // namespace kernsmith::formula

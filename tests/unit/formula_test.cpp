#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "formula/emit.hpp"
#include "formula/rewrite.hpp"

namespace {

using namespace kernsmith::formula;

// Smooth and bounded, so that differences can judge its derivative.
Term random_term(const Terms& variables, std::mt19937& random, int depth) {
  Graph& graph = variables[0].graph();
  if (depth == 0) return random() % 3 == 0 ? graph.constant(0.25 * double(random() % 9) - 1) : variables[random() % 2];
  const Term a = random_term(variables, random, depth - 1), b = random_term(variables, random, depth - 1);
  const Term small = apply(Op::Tanh, a) / 2;
  constexpr Op functions[] = {Op::Exp,  Op::Exp2, Op::Expm1, Op::Exprel, Op::OverExprel, Op::Log1p,
                              Op::Sin,  Op::Cos,  Op::Tan,   Op::Asin,   Op::Acos,       Op::Atan,
                              Op::Sinh, Op::Cosh, Op::Asinh, Op::Atanh};
  switch (random() % 9) {
    case 0: return a + b;
    case 1: return (1 - variables[0]) * a - b;
    case 2: return a * -b;
    case 3: return a / (2 + b * b);
    case 4: return apply(Op::Pow, 2 + small, apply(Op::Sin, b));
    case 5: return apply(Op::Log, 2 + small) * apply(Op::Sqrt, 1 + b * b) + apply(Op::Acosh, 2 + small);
    case 6: return apply(Op::Atan2, b, 1 + small);
    case 7: return apply(Op::Exp, (small + 3) / 2) - apply(Op::Exp, small - 1) * apply(Op::Exp, (2 - small) / 2);
    default: return apply(functions[random() % std::size(functions)], small);
  }
}

TEST(Formula, DerivativesAndRewritesOfRandomTerms) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    Graph graph;
    const Terms variables{graph.variable("x"), graph.variable("k")};
    const Term term = random_term(variables, random, 1 + i % 3), x = variables[0];
    Evaluator evaluate({term, derivative(term, x), gather_factors({term}, {x})[0], fuse_complements({term})[0],
                        quicken_exponentials({term}, {x})[0]},
                       variables);
    const double at = std::uniform_real_distribution(-1.0, 1.0)(random), h = 1e-5;
    const double above = evaluate(std::array{at + h, 0.7})[0], below = evaluate(std::array{at - h, 0.7})[0];
    const std::span<const double> found = evaluate(std::array{at, 0.7});
    const double scale = 1 + std::abs(found[0]) + std::abs(found[1]);
    EXPECT_NEAR(found[1], (above - below) / (2 * h), 1e-6 * scale) << i;
    EXPECT_NEAR(found[2], found[0], 1e-12 * scale) << i;
    EXPECT_NEAR(found[3], found[0], 1e-12 * scale) << i;
    EXPECT_NEAR(found[4], found[0], 1e-5 * scale) << i;
  }
}

}  // namespace

#include "formula/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>

#include "base/errors.hpp"

namespace kernsmith::formula {
namespace {

Term whole_power(Term base, int exponent) {
  if (exponent == 1) return base;
  const Term half = whole_power(base, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * base;
}

Term simplified_power(Term base, Term exponent) {
  if (!exponent.is_constant()) return {};
  const double power = exponent.value();
  if (power == 0) return base.graph().constant(1);
  if (power == 0.5) return apply(Op::Sqrt, base);
  if (power != std::trunc(power) || std::fabs(power) > 32) return {};
  const Term product = whole_power(base, static_cast<int>(std::fabs(power)));
  return power > 0 ? product : 1 / product;
}

}  // namespace

Op Term::op() const { return graph_->nodes_[id_].op; }
Term Term::operator[](int operand) const { return {*graph_, graph_->nodes_[id_].operands[operand]}; }
double Term::value() const { return std::bit_cast<double>(graph_->nodes_[id_].bits); }
const std::string& Term::name() const { return graph_->names_[graph_->nodes_[id_].operands[0]]; }

std::size_t Graph::Hash::operator()(const Node& node) const {
  std::uint64_t hash = node.bits + static_cast<unsigned>(node.op);
  for (const int operand : node.operands) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + operand;
  return hash;
}

Term Graph::intern(const Node& node) {
  if (nodes_.size() >= max_terms) fail<ArgumentError>("the formulas come to more than {} operations", max_terms);
  const auto [place, is_new] = known_.try_emplace(node, static_cast<int>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return {*this, place->second};
}

Term Graph::constant(double value) { return intern({Op::Constant, {}, std::bit_cast<std::uint64_t>(value)}); }

Term Graph::variable(std::string name) {
  names_.push_back(std::move(name));
  return intern({Op::Variable, {static_cast<int>(names_.size()) - 1}, 0});
}

Term Graph::make(Op op, Term a, Term b, Term c) {
  if (a.is_constant() && (!b || b.is_constant()) && (!c || c.is_constant()))
    return constant(operation_of(op).apply(a.value(), b ? b.value() : 0, c ? c.value() : 0));
  if (const Term simple = simplified(op, a, b, c)) return simple;
  if ((op == Op::Add || op == Op::Multiply) && b < a) std::swap(a, b);
  return intern({op, {a.id(), b.id(), c.id()}, 0});
}

Term Graph::simplified(Op op, Term a, Term b, Term c) {
  const auto is_negated = [](Term x) { return x.op() == Op::Negative; };
  switch (op) {
    case Op::Add: return a.is(0) ? b : b.is(0) ? a : is_negated(b) ? a - b[0] : is_negated(a) ? b - a[0] : Term();
    case Op::Subtract: return a.is(0) ? -b : b.is(0) ? a : is_negated(b) ? a + b[0] : Term();
    case Op::Multiply:
      if (b.is_constant()) std::swap(a, b);
      if (a.is(0) || a.is(1) || a.is(-1)) return a.is(0) ? a : a.is(1) ? b : -b;
      return is_negated(a) ? -(a[0] * b) : is_negated(b) ? -(a * b[0]) : Term();
    case Op::Divide:
      if (b.op() == Op::Exprel) return a * make(Op::OverExprel, b[0]);
      return b.is(1) ? a : is_negated(a) ? -(a[0] / b) : Term();
    case Op::Negative: return is_negated(a) ? a[0] : Term();
    case Op::Pow: return simplified_power(a, b);
    case Op::Select: return b == c ? b : !a.is_constant() ? Term() : a.is(0) ? c : b;
    case Op::And: return a.is(0) ? a : b.is(0) ? b : Term();
    default: return {};
  }
}

Terms parts_of(const Terms& roots) {
  Terms parts;
  std::unordered_set<int> seen;
  const auto visit = [&](Term term) {
    if (term && seen.insert(term.id()).second) parts.push_back(term);
  };
  for (const Term root : roots) visit(root);
  for (std::size_t next = 0; next < parts.size(); ++next) {
    for (int i = 0; i < parts[next].arity(); ++i) visit(parts[next][i]);
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

}  // namespace kernsmith::formula

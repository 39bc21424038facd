#include <algorithm>
#include <cmath>
#include <numbers>

#include "formula/rewrite.hpp"

namespace kernsmith::formula {
namespace {

// A larger offset would lose digits when it is added, or overflow as a factor.
constexpr double most_offset = 8;

// slope * base + offset
struct Affine {
  Term base;
  double slope = 1, offset = 0;
  /// It may be up to this power of another exponential, which multiplies that one's error.
  int most_power = 8;

  Term term(double factor = 1) const { return factor * slope * base + factor * offset; }
};

Affine affine_of(Term whole) {
  Affine form{whole};
  for (;;) {
    const Term x = form.base;
    const Op op = x.op();
    if (op == Op::Negative) {
      form.base = x[0], form.slope = -form.slope;
      continue;
    }
    if (op < Op::Add || op > Op::Divide) return form;
    const bool is_first = x[0].is_constant();
    if (is_first ? op == Op::Divide : !x[1].is_constant()) return form;
    const double number = x[!is_first].value();
    Affine next{x[is_first], form.slope, form.offset};
    if (op == Op::Multiply || op == Op::Divide) next.slope *= op == Op::Multiply ? number : 1 / number;
    if (op == Op::Add || op == Op::Subtract)
      next.offset += form.slope * (op == Op::Subtract && !is_first ? -number : number);
    if (op == Op::Subtract && is_first) next.slope = -next.slope;
    if (!(std::abs(next.offset) <= most_offset) || !std::isnormal(static_cast<float>(next.slope))) return form;
    form = next;
  }
}

// Of each form, from as few calls as can be: forms with 1, 2, 4 or 8 times the slope of another come from its powers.
Terms shared_exponentials(const std::vector<Affine>& forms) {
  std::vector<std::size_t> order(forms.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return std::abs(forms[i].slope); });
  Terms results(forms.size());
  std::multimap<Term, std::size_t> leaders;
  for (const std::size_t i : order) {
    const Affine& own = forms[i];
    for (auto [at, end] = leaders.equal_range(own.base); at != end && !results[i]; ++at) {
      const Affine& leader = forms[at->second];
      Term call = results[at->second];
      for (int power = 1; power <= own.most_power; power *= 2, call = call * call) {
        const double gap = own.offset - power * leader.offset;
        if (std::abs(own.slope / leader.slope - power) < 1e-12 && std::abs(gap) <= most_offset)
          results[i] = std::exp(gap) * call;
      }
    }
    if (results[i]) continue;
    results[i] = apply(Op::Exp2, own.term(std::numbers::log2e));
    leaders.emplace(own.base, i);
  }
  return results;
}

// Near 0 a parabola, whose last coefficient spreads the error of 1e-6 evenly.
Term over_exprel(Term x, Term exponential) {
  const Term is_small = apply(Op::Less, apply(Op::Abs, x), x.graph().constant(0.25));
  return select(is_small, 1 + x * (x * 0.083261 - 0.5), x / (exponential - 1));
}

}  // namespace

Terms quicken_exponentials(const Terms& roots, const Terms& variables) {
  const std::set<Term> varying = dependents(roots, variables);
  // In exp(x) - 1 as a user wrote it, every error of the exponential shows, and exp(0) must be 1.
  std::set<Term> delicate;
  for (const Term part : varying) {
    const bool is_sum = part.op() == Op::Add || part.op() == Op::Subtract;
    for (int i = 0; i < 2 && is_sum; ++i) {
      if (part[1 - i].is(part.op() == Op::Add ? -1 : 1)) delicate.insert(part[i]);
    }
  }
  Terms calls;
  std::vector<Affine> forms;
  for (const Term part : varying) {
    if (part.op() != Op::Exp && part.op() != Op::OverExprel) continue;
    const Term x = part[0];
    calls.push_back(part);
    forms.push_back(delicate.contains(part) ? Affine{.base = x, .most_power = 2} : affine_of(x));
  }
  const Terms exponentials = shared_exponentials(forms);
  Bindings quicker;
  for (std::size_t i = 0; i < calls.size(); ++i)
    quicker[calls[i]] = calls[i].op() == Op::Exp ? exponentials[i] : over_exprel(forms[i].term(), exponentials[i]);
  return substitute(roots, resolve_definitions(quicker));
}

}  // namespace kernsmith::formula

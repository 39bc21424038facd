#include "solvers/neurons/code/methods.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"

namespace kernsmith::neurons {
namespace {

using formula::Op;
using formula::Term;
using formula::Terms;
using Matrix = std::vector<Terms>;

bool is_linear_in(Term term, const Terms& variables) {
  const std::set<Term> varying = formula::dependents({term}, variables);
  return std::ranges::all_of(varying, [&](Term part) {
    switch (part.op()) {
      case Op::Multiply: return !varying.contains(part[0]) || !varying.contains(part[1]);
      case Op::Divide: return !varying.contains(part[1]);
      case Op::Select: return !varying.contains(part[0]);
      default: return part.op() <= Op::Negative;
    }
  });
}

// a times b, plus `weight` times c. It adds its multiplications to `products`.
Matrix counted_product_plus(const Matrix& a, const Matrix& b, double weight, Matrix c, std::size_t& products) {
  constexpr std::size_t most_products = 10'000'000;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (Term& entry : c[i]) entry = entry.is(0) ? entry : weight * entry;
    for (std::size_t k = 0; k < a.size(); ++k) {
      if (a[i][k].is(0)) continue;
      for (std::size_t j = 0; j < a.size(); ++j) {
        if (!b[k][j].is(0)) c[i][j] = c[i][j] + a[i][k] * b[k][j], ++products;
      }
    }
    if (products > most_products)
      fail<ArgumentError>("the coupled equations take more than {} products; choose another, such as rk4",
                          most_products);
  }
  return c;
}

// The integral of exp(A s) from 0 to dt: a series for a short time, and then doublings, P(2h) = 2 P(h) + P(h) A P(h).
// Unlike a closed form, it holds where time constants are equal.
Matrix propagator(const Matrix& a, Term dt) {
  constexpr int doublings = 20;
  const Term zero = dt.graph().constant(0), h = dt * std::ldexp(1.0, -doublings);
  Matrix diagonal(a.size(), Terms(a.size(), zero)), scaled = a, whole = diagonal;
  bool is_coupled = false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    diagonal[i][i] = h, whole[i][i] = dt * apply(Op::Exprel, a[i][i] * dt);
    for (std::size_t j = 0; j < a.size(); ++j) scaled[i][j] = a[i][j] * h, is_coupled |= i != j && !a[i][j].is(0);
  }
  if (!is_coupled) return whole;
  std::size_t products = 0;
  const auto product_plus = [&](const Matrix& x, const Matrix& y, double weight, const Matrix& z) {
    return counted_product_plus(x, y, weight, z, products);
  };
  whole = product_plus(scaled, product_plus(scaled, diagonal, 4, diagonal), 12, diagonal);
  whole = product_plus(scaled, whole, 24, diagonal);
  for (Terms& row : whole) {
    for (Term& entry : row) entry = entry / 24;
  }
  for (int i = 0; i < doublings; ++i) whole = product_plus(whole, product_plus(a, whole, 0, a), 2, whole);
  return whole;
}

class Stepper {
 public:
  explicit Stepper(const Equations& equations) : e_(equations), x_(equations.states), rates_(equations.rates) {
    for (std::size_t i = 0; i < x_.size(); ++i) {
      if (e_.is_clamped[i]) rates_[i] = select(e_.resting, zero(), rates_[i]);
    }
    formula::Bindings silence;
    for (const Term noise : e_.noises) silence[noise] = zero();
    drift_ = formula::substitute(rates_, silence);
    kicks_.assign(x_.size(), zero());
    for (std::size_t k = 0; k < e_.noises.size(); ++k)
      kicks_ = moved(kicks_, apply(Op::Sqrt, e_.dt) * e_.normals[k], formula::derivatives(rates_, e_.noises[k]));
  }

  // Empty if it applies.
  std::string objection(std::string_view method) const {
    if (!e_.noises.empty() && method != "euler" && method != "heun") return "the equations have noise";
    for (std::size_t i = 0; i < x_.size(); ++i) {
      const std::string& name = e_.names[i];
      Terms moving = x_;
      moving.push_back(e_.step);
      if (!is_linear_in(rates_[i], e_.noises)) return fmt::format("d{}/dt is not linear in the noise", name);
      if (method == "euler" && formula::depends_on({kicks_[i]}, moving))
        return fmt::format("the noise of {} is multiplicative", name);
      if (method == "exact" && formula::depends_on({rates_[i]}, {e_.step}))
        return fmt::format("d{}/dt depends on t", name);
      if (method == "exact" && !is_linear_in(rates_[i], x_)) return fmt::format("d{}/dt is not linear", name);
      if (method == "exponential_euler" && !is_linear_in(rates_[i], {x_[i]}))
        return fmt::format("d{0}/dt is not linear in {0}", name);
    }
    return {};
  }

  Terms step(std::string_view method) const {
    const Term dt = e_.dt, one = dt.graph().constant(1);
    if (method == "euler") return moved(moved(x_, dt, drift_), one, kicks_);
    if (method == "heun")
      return moved(moved(x_, dt, drift_), one / 2, moved(kicks_, one, at(kicks_, moved(x_, one, kicks_), 1)));
    if (method == "exact") return exact();
    if (method == "exponential_euler") {
      Terms next;
      for (std::size_t i = 0; i < x_.size(); ++i)
        next.push_back(x_[i] + dt * apply(Op::Exprel, formula::derivative(e_.rates[i], x_[i]) * dt) * drift_[i]);
      return next;
    }
    const Terms second = at(drift_, moved(x_, dt / 2, drift_), 0.5);
    if (method == "rk2") return moved(x_, dt, second);
    const Terms third = at(drift_, moved(x_, dt / 2, second), 0.5), fourth = at(drift_, moved(x_, dt, third), 1);
    return moved(x_, dt / 6, moved(moved(drift_, one, fourth), 2 * one, moved(second, one, third)));
  }

 private:
  Term zero() const { return e_.dt.graph().constant(0); }

  static Terms moved(Terms from, Term length, const Terms& direction) {
    for (std::size_t i = 0; i < from.size(); ++i) from[i] = from[i] + length * direction[i];
    return from;
  }

  // At other states, and `later` steps on.
  Terms at(const Terms& terms, const Terms& states, double later) const {
    formula::Bindings there{{e_.step, e_.step + later}};
    for (std::size_t i = 0; i < x_.size(); ++i) there[x_[i]] = states[i];
    return formula::substitute(terms, there);
  }

  Terms exact_for(const Terms& rates) const {
    Matrix a(x_.size());
    for (const Term state : x_) {
      const Terms column = formula::derivatives(rates, state);
      for (std::size_t i = 0; i < x_.size(); ++i) a[i].push_back(column[i]);
    }
    const Matrix whole = propagator(a, e_.dt);
    Terms next = x_;
    for (std::size_t i = 0; i < x_.size(); ++i) {
      Term change = zero();
      for (std::size_t j = 0; j < x_.size(); ++j) change = change + whole[i][j] * rates[j];
      next[i] = next[i] + change;
    }
    return next;
  }

  // A propagator for each side of refractoriness, so that both can be worked out beforehand.
  Terms exact() const {
    if (!e_.resting) return exact_for(drift_);
    Terms next = exact_for(formula::substitute(drift_, {{e_.resting, zero()}}));
    const Terms resting = exact_for(formula::substitute(drift_, {{e_.resting, zero() + 1}}));
    for (std::size_t i = 0; i < x_.size(); ++i) next[i] = select(e_.resting, resting[i], next[i]);
    return next;
  }

  const Equations& e_;
  const Terms& x_;
  Terms rates_, drift_;
  Terms kicks_;  ///< What the noise adds in one step.
};

}  // namespace

Terms integrate(const Equations& equations, std::string& method) {
  const Stepper stepper(equations);
  if (method.empty())
    method = stepper.objection("exact").empty() ? "exact" : stepper.objection("euler").empty() ? "euler" : "heun";
  if (method == "linear") method = "exact";
  const std::vector<std::string_view> known = split("exact euler rk2 rk4 exponential_euler heun", " ");
  if (std::ranges::count(known, method) == 0)
    fail<ArgumentError>("there is no method '{:.60}'; there are {}", printable(method), join(known, ", "));
  if (const std::string reason = stepper.objection(method); !reason.empty())
    fail<ArgumentError>("the method {} does not apply: {}", method, reason);
  Terms next;
  formula::in_place("with the method " + method, [&] { next = stepper.step(method); });
  return next;
}

}  // namespace kernsmith::neurons

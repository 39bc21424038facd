#include "formula/rewrite.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::formula {
namespace {

template <class Lookup>
Term rebuilt(Term term, const Lookup& lookup) {
  std::array<Term, 3> operands;
  for (int i = 0; i < term.arity(); ++i) operands[i] = lookup(term[i]);
  return term.arity() == 0 ? term : apply(term.op(), operands[0], operands[1], operands[2]);
}

[[noreturn]] void refuse_circle(const Terms& path, Term again, const Bindings& definitions) {
  std::vector<std::string> names;
  for (auto at = std::ranges::find(path, again); at != path.end() && names.size() < 20; ++at) {
    if (definitions.contains(*at)) names.push_back(printable(at->name()));
  }
  fail<ArgumentError>("these are defined by each other, in a circle: {} -> {}", join(names, " -> "), names.front());
}

}  // namespace

Terms substitute(const Terms& terms, const Bindings& bindings) {
  Bindings done;
  for (const Term part : parts_of(terms)) {
    const auto bound = bindings.find(part);
    done.emplace_hint(done.end(), part,
                      bound != bindings.end() ? bound->second : rebuilt(part, [&](Term x) { return done.at(x); }));
  }
  Terms results;
  for (const Term term : terms) results.push_back(term ? done.at(term) : term);
  return results;
}

// A search in depth with a stack of its own, since a chain of definitions may be long.
Bindings resolve_definitions(const Bindings& definitions) {
  Bindings done, resolved;
  std::set<Term> entered;
  for (const auto& [variable, definition] : definitions) {
    for (Terms path{variable}; !path.empty();) {
      const Term term = path.back();
      entered.insert(term);
      const auto defined = definitions.find(term);
      Term missing = defined != definitions.end() && !done.contains(defined->second) ? defined->second : Term();
      for (int i = 0; i < term.arity() && !missing; ++i) missing = done.contains(term[i]) ? Term() : term[i];
      if (missing && entered.contains(missing)) refuse_circle(path, missing, definitions);
      if (missing) {
        path.push_back(missing);
        continue;
      }
      done[term] =
          defined != definitions.end() ? done.at(defined->second) : rebuilt(term, [&](Term x) { return done.at(x); });
      path.pop_back();
    }
    resolved[variable] = done.at(variable);
  }
  return resolved;
}

std::set<Term> dependents(const Terms& roots, const Terms& variables) {
  const std::set<Term> given(variables.begin(), variables.end());
  std::set<Term> found;
  for (const Term part : parts_of(roots)) {
    bool depends = given.contains(part);
    for (int i = 0; i < part.arity(); ++i) depends = depends || found.contains(part[i]);
    if (depends) found.insert(found.end(), part);
  }
  return found;
}

bool depends_on(const Terms& roots, const Terms& variables) { return !dependents(roots, variables).empty(); }

Terms invariants(const Terms& roots, const Terms& variables) {
  const std::set<Term> varying = dependents(roots, variables);
  std::set<Term> found;
  const auto note = [&](Term term) {
    if (term && !term.is_constant() && !varying.contains(term)) found.insert(term);
  };
  for (const Term root : roots) note(root);
  for (const Term term : varying) {
    for (int i = 0; i < term.arity(); ++i) note(term[i]);
  }
  return {found.begin(), found.end()};
}

Terms gather_factors(const Terms& roots, const Terms& variables) {
  struct Product {
    Term factor, rest;
  };
  std::map<Term, Product> products;
  const auto split = [&](Term term) {
    const auto found = products.find(term);
    return found != products.end() ? found->second : Product{term, term.graph().constant(1)};
  };
  const auto whole = [&](Term term) { return split(term).factor * split(term).rest; };
  for (const Term term : dependents(roots, variables)) {
    const Op op = term.op();
    Product product{term.graph().constant(1), term};
    if (op == Op::Multiply || op == Op::Divide) {
      const Product a = split(term[0]), b = split(term[1]);
      product = {apply(op, a.factor, b.factor), apply(op, a.rest, b.rest)};
    } else if (op == Op::Negative) {
      product = {split(term[0]).factor, -split(term[0]).rest};
    } else if (!is_stepwise(op)) {
      product.rest = rebuilt(term, whole);
    }
    products[term] = product;
  }
  Terms results;
  for (const Term root : roots) results.push_back(whole(root));
  return results;
}

Terms fuse_complements(const Terms& roots) {
  Bindings fused;
  for (const Term part : parts_of(roots)) {
    for (int i = 0; i < 2 && part.op() == Op::Multiply; ++i) {
      const Term y = part[1 - i];
      if (part[i].op() == Op::Subtract && part[i][0].is(1) && part[i][1].op() == Op::Variable && y.op() > Op::Variable)
        fused[part] = y - part[i][1] * y;
    }
  }
  return substitute(roots, resolve_definitions(fused));
}

}  // namespace kernsmith::formula

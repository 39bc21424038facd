#pragma once

#include <map>
#include <set>

#include "formula/graph.hpp"

namespace kernsmith::formula {

/// What stands in for variables, or for any other terms.
using Bindings = std::map<Term, Term>;

/// All at once: what is put in is not looked at again. An empty term stays empty.
Terms substitute(const Terms& terms, const Bindings& bindings);
inline Term substitute(Term term, const Bindings& bindings) { return substitute(Terms{term}, bindings)[0]; }

/// Puts definitions of variables into each other, until none mentions a defined variable.
/// Throws ArgumentError, with their names, if some go round in a circle.
Bindings resolve_definitions(const Bindings& definitions);

/// The parts of `roots` that depend on any of `variables`.
std::set<Term> dependents(const Terms& roots, const Terms& variables);
bool depends_on(const Terms& roots, const Terms& variables);

/// The largest parts of `roots`, apart from constants, that do not depend on `variables`: what a loop over those can
/// work out beforehand.
Terms invariants(const Terms& roots, const Terms& variables);

/// The same values up to rounding, with the factors and divisors that do not depend on `variables` gathered, so that
/// they become one invariant. What is compared or rounded stays exactly as it is.
Terms gather_factors(const Terms& roots, const Terms& variables);

/// The same values to about 1e-6, for float32: exponentials of `variables` become powers of 2, and those such as
/// exp(x / 10 + 4) and exp(x / 5) share one.
Terms quicken_exponentials(const Terms& roots, const Terms& variables);

/// With each (1 - x) * y as y - x * y, which is one fused operation.
Terms fuse_complements(const Terms& roots);

/// Of each of `terms`. A jump counts as flat.
Terms derivatives(const Terms& terms, Term variable);
inline Term derivative(Term term, Term variable) { return derivatives({term}, variable)[0]; }

}  // namespace kernsmith::formula

#pragma once

#include <map>
#include <span>

#include "formula/graph.hpp"

namespace kernsmith::formula {

/// The C for terms that are at hand, such as "y[2]". Every variable needs one; its own name is never written.
using Places = std::map<Term, std::string>;

struct Store {
  std::string place;
  Term value;
};

/// Statements in C over the type `real`, which work out each shared part once. Every place in `known` is read before
/// anything is stored to it. They declare names of the form v0, v1 and so on.
std::string emit(const std::vector<Store>& stores, const Places& known);

/// What the statements need in front of them: `real`, and formula/functions.h.
std::string emit_prelude(bool is_double, bool is_quick);

/// The same work on the host, in float64.
class Evaluator {
 public:
  Evaluator(const Terms& results, const Terms& variables);

  /// Takes a value for each variable. What it returns holds until the next call.
  std::span<const double> operator()(std::span<const double> values);

 private:
  struct Step {
    double (*apply)(double, double, double);
    std::array<std::size_t, 3> from;
    std::size_t to;
  };

  std::vector<Step> steps_;
  std::vector<double> cells_;  ///< The variables come first.
  std::vector<std::size_t> result_cells_;
  std::vector<double> results_;
};

}  // namespace kernsmith::formula

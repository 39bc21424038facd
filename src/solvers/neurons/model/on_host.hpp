#pragma once

#include <random>

#include "formula/emit.hpp"
#include "solvers/neurons/model/scope.hpp"

namespace kernsmith::neurons {

/// Uniform in (0, 1), and the same with every standard library.
inline double uniform_from(std::mt19937_64& random) { return (static_cast<double>(random() >> 12) + 0.5) * 0x1p-52; }

/// Works out terms for one cell or synapse after another, while their variables stay as they are.
class HostFormulas {
 public:
  /// The time is that of `clock`. Throws ArgumentError if `dt` is needed and no network has given one.
  HostFormulas(const Leaves& leaves, const Terms& terms, const Owned& clock);

  /// Takes the position for each Role.
  std::span<const double> operator()(std::int64_t cell, std::int64_t source = 0, std::int64_t synapse = 0);

 private:
  struct Input {
    Leaf::Kind kind;
    Role role;
    const double* column;
  };

  std::vector<Input> inputs_;
  std::vector<double> values_;
  formula::Evaluator evaluator_;
  std::mt19937_64 random_;
};

}  // namespace kernsmith::neurons

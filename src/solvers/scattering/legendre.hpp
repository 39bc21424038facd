#pragma once

#include <vector>

namespace kernsmith::scattering {

/// A node of a Gauss-Legendre rule on [-1, 1], as the cosine and sine of an angle.
struct Node {
  double cosine;
  double sine;
  double weight;
};

/// The positive nodes of the rule with 2 * `count`, whose weights add up to 1. It takes time in proportion to `count`.
std::vector<Node> half_legendre_rule(int count);

}  // namespace kernsmith::scattering

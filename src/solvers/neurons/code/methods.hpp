#pragma once

#include <optional>

#include "formula/rewrite.hpp"

namespace kernsmith::neurons {

/// A group's differential equations.
struct Equations {
  formula::Term step, dt;  ///< The time is their product.
  formula::Terms states = {};
  std::vector<std::string> names = {};
  formula::Terms rates = {};
  formula::Terms noises = {};   ///< White, in the rates.
  formula::Terms normals = {};  ///< A random number for each of those.
  /// 1 while the cell is refractory. Then the states that are clamped stand still.
  formula::Term resting = {};
  std::vector<bool> is_clamped = {};
};

/// The states after one step. An empty `method` becomes the default. Throws ArgumentError, with the reason, if it does
/// not apply.
formula::Terms integrate(const Equations& equations, std::string& method);

}  // namespace kernsmith::neurons

#pragma once

#include "solvers/scattering/definition.hpp"
#include "solvers/scattering/slots.hpp"

namespace kernsmith::scattering {

/// One model file within an expression.
struct Part {
  std::shared_ptr<const Definition> model;
  std::vector<std::size_t> slots;  ///< Of each of its parameters.
};

/// P, or P@S.
struct Factor {
  Part shape;
  std::optional<Part> structure = {};
  bool shares_volfraction = false;
  std::optional<std::size_t> beta_slot = {};
  std::optional<std::size_t> radius_mode_slot = {};
};

struct Term {
  std::optional<std::size_t> scale_slot;
  std::vector<Factor> factors;
};

/// A model's expression as a sum of products, with sasmodels' names for the parameters.
struct Composition {
  /// Throws ArgumentError and FileError.
  Composition(const std::string& expression, const Sources& given);

  /// Whether any moment is not zero.
  bool is_magnetic(const Set& set) const;

  static constexpr std::size_t scale_slot = 0, background_slot = 1;
  Slots slots;
  std::vector<Term> terms;
  /// That of up_frac_i, which up_frac_f, up_theta and up_phi follow.
  std::optional<std::size_t> spin_slot;
  std::map<std::string, std::shared_ptr<const Definition>, std::less<>> models;
};

}  // namespace kernsmith::scattering

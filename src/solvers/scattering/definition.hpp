#pragma once

#include <array>
#include <kernsmith/solvers/scattering/model.hpp>
#include <set>

#include "formula/scalar.hpp"

namespace kernsmith::scattering {

using Role = ParameterInfo::Role;

/// What a model file says; docs/scattering-models.md has the format.
struct Definition {
  /// Throws ArgumentError with the name and the line.
  Definition(std::string model_name, std::string model_text);

  bool has(std::string_view function) const { return functions.contains(function); }
  bool has_amplitude() const { return has("amplitude") || has("section") || has("mean_amplitudes"); }
  /// Whether its 1-D form is an average over orientations that the kernel works out.
  bool is_averaged() const { return angles > 0 && !has("intensity") && !has("mean_amplitudes"); }
  /// The position in `parameters`, or their count.
  std::size_t find(std::string_view parameter) const;

  std::string name;
  std::string text;
  std::string title;
  /// With an entry for each element of a list, such as "thickness2".
  std::vector<ParameterInfo> parameters;
  std::vector<std::string> fields;   ///< For each of those, its place in the struct: "thickness[1]".
  std::vector<std::string> members;  ///< The struct's: "thickness[10]".
  std::vector<std::string> radii;
  std::map<std::string, std::vector<double>> tables;
  std::string needs;
  std::optional<formula::ScalarFormula> diameter;
  std::array<std::optional<formula::ScalarFormula>, 3> widths;
  std::optional<std::size_t> prism;  ///< The parameter that is its length.
  int angles = 0;
  bool has_mirrors = false;
  bool needs_double = false;
  double cost = 1;
  std::set<std::string, std::less<>> functions;  ///< All that its code defines.
};

/// The text of a built-in model.
std::optional<std::string_view> built_in_model(std::string_view name);

}  // namespace kernsmith::scattering

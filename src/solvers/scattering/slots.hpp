#pragma once

#include <kernsmith/solvers/scattering/model.hpp>
#include <unordered_map>

namespace kernsmith::scattering {

/// Every number that a model can be given, by the positions of its Slots.
using Set = std::vector<double>;

/// What follows the slot of a size or an angle, and of a scattering length density.
enum : std::size_t { width_slot = 1, count_slot, sigmas_slot, type_slot };
enum : std::size_t { moment_slot = 1, moment_theta_slot, moment_phi_slot };

enum class Spread { Gaussian, Boltzmann, Uniform, Rectangle, Lognormal, Schulz };

/// The names, defaults and limits of the numbers in a Set.
class Slots {
 public:
  /// Adds a parameter, with the slots that follow one of its role. Throws ArgumentError if a name is taken.
  std::size_t add(const ParameterInfo& parameter);
  void set_default(std::size_t slot, double value) { defaults_[slot] = all_[slot].value = value; }

  const ParameterInfo& operator[](std::size_t slot) const { return all_[slot]; }
  std::size_t size() const { return all_.size(); }
  std::optional<std::size_t> find(const std::string& name) const;
  /// Throws ArgumentError, with the names that there are.
  std::size_t at(const std::string& name) const;
  /// Whether it holds the width of a distribution.
  bool is_width(std::size_t slot) const;

  /// The defaults, changed by `values`. Throws ArgumentError for an unknown name or a value of the wrong kind.
  Set resolve(const Values& values) const;
  /// Why the set has no meaning; empty if it has.
  std::string problem_of(const Set& set) const;
  /// The parameters, without the slots of their distributions.
  std::vector<ParameterInfo> listed() const;

 private:
  void append(ParameterInfo slot);
  bool follows_spread(std::size_t slot, std::size_t distance) const;

  std::vector<ParameterInfo> all_;
  Set defaults_;
  std::unordered_map<std::string, std::size_t> positions_;
};

/// The distribution of the size or angle in `slot`. Throws ArgumentError if it has no points, or no meaning.
Distribution distribution_of(const Slots& slots, const Set& set, std::size_t slot);

/// Whether that is more than the one value itself.
inline bool is_spread(const Set& set, std::size_t slot) {
  return set[slot + width_slot] != 0 && set[slot + count_slot] >= 2;
}

}  // namespace kernsmith::scattering

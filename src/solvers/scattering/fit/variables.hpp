#pragma once

#include <kernsmith/solvers/scattering/fit.hpp>
#include <set>

#include "formula/scalar.hpp"
#include "solvers/scattering/slots.hpp"

namespace kernsmith::scattering {

/// The free parameters of a fit, and how they and the ties set the parameters of each data set's model.
class Variables {
 public:
  struct Free {
    std::string name;
    double start = 0;
    Bounds bounds = {};
    Bounds given = {};  ///< By the user, without the parameter's own limits.
    std::vector<std::size_t> places = {};
    double usual = 1;        ///< Its size, where its value is too near zero to tell that.
    bool is_linear = false;  ///< It is the scale or the background.
    bool is_angle = false;
  };
  struct Tie {
    std::string name;
    std::size_t place;
    formula::ScalarFormula formula;
  };

  /// With a model for each data set. Throws ArgumentError.
  Variables(std::span<const Model> models, const FitOptions& options);

  const std::vector<Free>& free() const { return free_; }
  const std::vector<Tie>& ties() const { return ties_; }

  /// The Sets of all data sets in a row, which is what places count in.
  std::vector<double> expand(std::span<const double> free) const;
  Set set_of(std::span<const double> expanded, std::size_t data) const;
  /// Those that were given, freed or tied, by their names in the data set's model.
  Values values_of(std::span<const double> expanded, std::size_t data) const;

 private:
  struct Place {
    std::size_t data, slot;
  };

  /// One for NAME[i], and otherwise one in each model that has the name.
  std::vector<Place> places_of(const std::string& name) const;
  std::size_t position(const Place& place) const { return starts_[place.data] + place.slot; }
  const ParameterInfo& info(const Place& place) const { return (*slots_[place.data])[place.slot]; }
  std::string name_of(const Place& place) const;
  /// Takes the places that a name stands for, and that no other has taken.
  std::vector<Place> claim(const std::string& name, bool is_shared);

  void add_values(const Values& parameters);
  void add_free(const std::string& name, const Bounds& bounds, const std::vector<Place>& places);
  void add_tie(const std::string& name, const std::string& text);
  void order_ties();

  std::vector<const Slots*> slots_;
  std::vector<std::size_t> starts_;
  std::vector<Values> given_;
  std::set<std::size_t> singled_;  ///< The places that were given a value as NAME[i].
  std::vector<double> fixed_;
  std::vector<std::string> owners_;  ///< For each place, the free or tied name that sets it.
  std::vector<Free> free_;
  std::vector<Tie> ties_;
};

}  // namespace kernsmith::scattering

#pragma once

#include <kernsmith/solvers/ode/options.hpp>
#include <kernsmith/solvers/ode/result.hpp>
#include <kernsmith/solvers/ode/sweep.hpp>

namespace kernsmith::ode {

namespace detail {
struct ModelState;
}

/// Something of a model that can be selected.
struct Symbol {
  std::string name;
  std::string kind;  ///< "species", "compartment", "parameter", "variable", "formula" or "reaction".
  double value = 0;  ///< At time 0, before any event. NaN if the model gives none.
  bool is_settable = false;
};

/// A handle to a system of up to 1,000 differential equations. Safe from several threads.
class Model {
 public:
  /// From SBML, equations, or CUDA source, told apart by content. `name` is what messages call it.
  /// Throws ArgumentError for a mistake in it, and UnsupportedError for a part of SBML that is not simulated.
  explicit Model(std::string text, std::string name = "model");

  const std::string& text() const;
  const std::string& name() const;
  std::vector<Symbol> symbols() const;
  /// The species, as the model declares them, and whatever else has a rate or is set by an event.
  const std::vector<std::string>& default_selection() const;

  /// Returns when all runs are done. One that fails has its status, and throws nothing.
  /// It compiles once for each selection and set of names in `sweep`, whatever the numbers.

  Result simulate(const Options& options, const Sweep& sweep = {}) const;

 private:
  std::shared_ptr<detail::ModelState> state_;
};

/// The model in a file. Throws FileError, also for a mistake in it, and UnsupportedError.
Model load(const std::string& path);

}  // namespace kernsmith::ode

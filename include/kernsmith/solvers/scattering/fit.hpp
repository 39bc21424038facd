#pragma once

#include <functional>
#include <kernsmith/solvers/scattering/data.hpp>
#include <kernsmith/solvers/scattering/model.hpp>
#include <limits>

namespace kernsmith::scattering {

/// An end that is left out is the parameter's own limit.
struct Bounds {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

struct FreeParameter {
  std::string name;
  Bounds bounds = {};
};

struct FitProgress {
  bool is_searching = false;  ///< Still in the global search.
  int step = 0;               ///< Generations or iterations so far.
  double part = 0;            ///< A guess at how much is done, from 0 to 1.
  double reduced_chi_squared = 0;
  std::size_t evaluations = 0;
  std::size_t in_series = 0;  ///< The position of the data set in a series.
};

enum class FitMethod {
  Lm,      ///< Levenberg-Marquardt, from the start.
  Global,  ///< Searches all of the bounds by differential evolution first.
};

/// Wherever a parameter is named, NAME is that of all data sets, and NAME[0] that of the first alone.
struct FitOptions {
  /// Fixed values, and where the free ones start.
  Values parameters = {};
  std::vector<FreeParameter> free = {};
  /// Formulas in other parameters, such as {"thickness", "0.2 * radius"}.
  std::map<std::string, std::string> ties = {};
  /// Free parameters that get a value for each data set.
  std::vector<std::string> separate = {};
  /// Of |q|, ends included. Smearing sees only the points within it.
  Bounds q_range = {};
  FitMethod method = FitMethod::Lm;
  std::uint64_t seed = 0;
  std::optional<int> population = {};       ///< By default 64, or 12 for each free parameter if that is more.
  std::optional<int> max_generations = {};  ///< By default 50, and 20 for each free parameter.
  int max_iterations = 200;
  double cutoff = 1e-5;
  std::optional<DType> dtype = {};  ///< Unset: float64 where the device has it.
  Accuracy accuracy = Accuracy::Low;
  /// Called after each step. False ends the fit with the best values so far.
  std::function<bool(const FitProgress&)> progress = {};
};

struct FittedParameter {
  std::string name;
  double value = 0;
  /// One standard deviation. Infinite if the data do not determine it.
  double uncertainty = 0;
  Bounds bounds = {};
  bool is_at_bound = false;
};

/// One data set as it was fitted.
struct FittedCurve {
  std::string model;
  Data data;                      ///< The points that counted.
  Values parameters;              ///< Those that were given, freed or tied, for `Model::intensity`.
  std::vector<double> intensity;  ///< The model's.
  std::vector<double> residuals;  ///< (model - data) / uncertainty
  double chi_squared = 0;
};

struct FitResult {
  std::vector<FittedParameter> free = {};
  std::vector<FittedParameter> tied = {};
  /// Of the free parameters. NaN for one that is not determined.
  std::vector<std::vector<double>> correlations = {};
  std::vector<FittedCurve> curves = {};
  double chi_squared = 0;
  double reduced_chi_squared = 0;
  std::size_t degrees_of_freedom = 0;
  std::size_t evaluations = 0;  ///< Sets of parameters.
  double seconds = 0;
  bool converged = false;
  /// What a reader of the figures must know: points left out, undetermined parameters, an early end.
  std::vector<std::string> notes = {};
  /// Only in a series: why this data set could not be fitted. All else is then empty.
  std::string error = {};

  std::string table() const;
  std::string json() const;
  /// An SVG picture of data, model and residuals. The default title has the model and its reduced chi squared.
  std::string plot(const std::string& title = {}) const;
  /// By its suffix: .json, .svg, or the curves as .txt, .dat, .csv or .tsv. Throws FileError.
  void save(const std::string& path) const;
};

/// Least squares by Levenberg-Marquardt, within bounds. Throws ArgumentError.
FitResult fit(const Model& model, const Data& data, const FitOptions& options);
/// Several data sets at once, with one model for all or one for each.
FitResult fit(std::span<const Model> models, std::span<const Data> data, const FitOptions& options);

/// Fits each data set by itself. If `chained`, each starts where the one before it ended. Wrong options throw, and a
/// data set that fails gets an `error`. If `progress` ends a fit, the later ones are left out.
std::vector<FitResult> fit_series(const Model& model, std::span<const Data> data, const FitOptions& options,
                                  bool chained = false);

}  // namespace kernsmith::scattering

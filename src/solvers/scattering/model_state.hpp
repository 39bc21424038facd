#pragma once

#include <mutex>

#include "solvers/scattering/evaluator.hpp"
#include "solvers/scattering/smearing/smearing.hpp"

namespace kernsmith::scattering {

using detail::ModelState;

/// What the handles of one model share.
class detail::ModelState {
 public:
  ModelState(std::string expression, ModelOptions given);

  Device device();

  /// The smeared intensities with the background, in a row for each set that has no problem afterwards.
  /// Throws ArgumentError for wrong options.
  std::vector<double> evaluate(Smearing& smearing, Batch& batch, const IntensityOptions& how);
  /// The same with a smearing that is kept for the next call.
  std::vector<double> evaluate(const Points& points, Batch& batch, const IntensityOptions& how);

  Averages averages(const Set& set, double cutoff);

  const std::string name;
  const ModelOptions options;
  const Composition composition;
  const std::vector<ParameterInfo> parameters;
  const std::string title;

 private:
  struct Remembered {
    Points points;
    Accuracy accuracy;
    std::unique_ptr<Smearing> smearing;
  };

  Evaluator& evaluator();

  std::recursive_mutex mutex_;
  std::optional<Evaluator> evaluator_;
  std::vector<Remembered> remembered_;  ///< The latest first.
};

}  // namespace kernsmith::scattering

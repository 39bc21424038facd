#pragma once

#include "solvers/scattering/fit/variables.hpp"
#include "solvers/scattering/smearing/smearing.hpp"

namespace kernsmith::scattering {

using Point = std::vector<double>;

/// One value for each free parameter, and how well that fits.
struct Trial {
  Point point;
  std::vector<double> residuals = {};  ///< Of all data sets in a row.
  double chi_squared = 0;              ///< Infinite if there is a problem.
  std::string problem = {};
};

/// The residuals of some data sets as a function of the free parameters.
class Problem {
 public:
  /// With a model for each data set. Throws ArgumentError.
  Problem(std::span<const Model> models, std::span<const Data> data, const Variables& variables,
          const FitOptions& options);

  const Variables& variables() const { return variables_; }
  bool is_single_precision() const { return is_single_; }
  /// Whether every data set has uncertainties.
  bool is_weighted() const { return is_weighted_; }
  std::size_t degrees_of_freedom() const { return size_ - variables_.free().size(); }
  std::size_t evaluations() const { return evaluations_; }
  const std::vector<std::string>& notes() const { return notes_; }

  /// All of them in one launch for each part of each data set's model.
  std::vector<Trial> evaluate(std::vector<Point> points);
  std::vector<FittedCurve> curves(const Trial& trial) const;
  /// A note for each curve that sasmodels' rule of smearing moves by more than the data's uncertainty.
  std::vector<std::string> doubts_about_smearing(const Trial& trial, std::span<const FittedCurve> fitted) const;

  /// Tells the caller how far it is, and returns false once that has asked to stop.
  bool report(bool is_searching, int step, double part, double chi_squared);
  bool was_stopped() const { return was_stopped_; }

 private:
  struct Member {
    Model model;
    Data data;
    std::unique_ptr<Smearing> smearing;
    IntensityOptions options;
  };

  Data select(const Data& data, std::size_t position);

  const Variables& variables_;
  const FitOptions& options_;
  std::vector<Member> members_;
  std::vector<std::string> notes_;
  std::size_t size_ = 0;
  std::size_t evaluations_ = 0;
  bool is_single_ = false;
  bool is_weighted_ = true;
  bool was_stopped_ = false;
};

}  // namespace kernsmith::scattering

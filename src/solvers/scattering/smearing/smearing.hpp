#pragma once

#include <functional>
#include <kernsmith/solvers/scattering/points.hpp>
#include <memory>
#include <string>

#include "solvers/scattering/grid.hpp"

namespace kernsmith::scattering {

/// A batch of unsmeared models.
struct Curves {
  /// A row for each set.
  std::function<std::vector<double>(const Grid&)> on;
  /// One for each set. The row of a set that has one means nothing.
  std::vector<std::string>& problems;
  /// The relative error at which a converged rule stops.
  double tolerance;
};

/// Turns a model's intensities into those that an instrument sees at its points.
class Smearing {
 public:
  explicit Smearing(std::size_t size) : size_(size) {}
  Smearing(const Smearing&) = delete;
  Smearing& operator=(const Smearing&) = delete;
  virtual ~Smearing() = default;

  std::size_t size() const { return size_; }
  /// About how many q it evaluates at a time.
  virtual std::size_t grid_size() const = 0;
  /// A row for each set.
  virtual std::vector<double> apply(const Curves& curves) = 0;

 private:
  std::size_t size_;
};

/// Throws ArgumentError for points that have no meaning.
std::unique_ptr<Smearing> make_smearing(Points points, Accuracy accuracy);

/// These take points that were checked, with each resolution given for every point.
std::unique_ptr<Smearing> binned_smearing(const Points& points, bool is_slit);
std::unique_ptr<Smearing> converged_smearing(const Points& points);
std::unique_ptr<Smearing> detector_smearing(const Points& points, Accuracy accuracy);

/// A pinhole's window, in standard deviations below and above q.
constexpr double pinhole_below = 2.5, pinhole_above = 3;
/// The model is not evaluated below this part of the smallest q, since many diverge there.
constexpr double excluded_part = 0.02;

}  // namespace kernsmith::scattering

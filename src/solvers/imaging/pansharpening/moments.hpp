#pragma once

#include <Eigen/Core>
#include <kernsmith/solvers/imaging/pansharpening.hpp>

namespace kernsmith::imaging::detail {

/// Of the bands and then the pan band, over the pixels that all have.
struct Moments {
  double count = 0;
  Eigen::VectorXd means = {};
  /// The sums of products about the means.
  Eigen::MatrixXd products = {};

  /// From sums that were taken about `pivot`.
  static Moments about(const Eigen::VectorXd& pivot, double count, const Eigen::VectorXd& sums,
                       const Eigen::MatrixXd& products);
  void add(const Moments& other);
  /// Whether sums about `pivot` have kept their digits.
  bool lie_near(const Eigen::VectorXd& pivot) const;
};

/// Throws ArgumentError if there are too few pixels, or nothing varies.
Components components_of(const Moments& moments);

/// Warns if the pan band is no stand-in for the first component, or a result of that type cannot hold the bands.
void warn_if_unfit(const Components& components, DType dtype);

}  // namespace kernsmith::imaging::detail

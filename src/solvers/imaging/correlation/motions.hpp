#pragma once

#include <Eigen/Core>
#include <kernsmith/solvers/imaging/correlation.hpp>

namespace kernsmith::imaging::detail {

/// The motions that a global fit looks for. A motion is a vector: u, du/dx, du/dy and the same for v at the image's
/// center, and then the amounts of `basis`.
struct Motions {
  /// Throws ArgumentError for fields that are unknown or repeat each other, and for a basis that does not fit.
  Motions(const CorrelationOptions& options, const Shape& plane, const Device& device);

  std::int64_t basis_count() const { return span.rows() - 6; }
  /// The amounts of the user's fields that come nearest to a motion.
  Eigen::VectorXd amounts_of(const Eigen::VectorXd& motion) const;

  /// What messages call each field.
  std::vector<std::string> names;
  /// A column for each of the user's fields.
  Eigen::MatrixXd span;
  /// The user's basis in float32, each field scaled to at most one pixel. Without one, a stand-in.
  Array basis;
};

}  // namespace kernsmith::imaging::detail

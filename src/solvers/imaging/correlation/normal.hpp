#pragma once

#include <Eigen/Core>
#include <optional>

namespace kernsmith::imaging::detail {

struct NormalInverse {
  /// With zeros for the terms that add nothing to those before them, as far as float32 can tell.
  Eigen::MatrixXd inverse;
  /// The first of those.
  std::optional<Eigen::Index> dependent;
};

/// Of a symmetric matrix that is not negative, by Gauss and Jordan's sweeps.
inline NormalInverse invert_normal(const Eigen::MatrixXd& normal) {
  NormalInverse result{normal, {}};
  Eigen::MatrixXd& swept = result.inverse;
  for (Eigen::Index k = 0; k < normal.rows(); ++k) {
    const double pivot = swept(k, k);
    Eigen::VectorXd column = swept.col(k);
    if (pivot > 1e-5 * normal(k, k)) {
      swept -= column * column.transpose() / pivot;
      column /= pivot, column[k] = -1 / pivot;
    } else {
      column.setZero();
      result.dependent = result.dependent.value_or(k);
    }
    swept.col(k) = column, swept.row(k) = column;
  }
  swept = -swept;
  return result;
}

}  // namespace kernsmith::imaging::detail

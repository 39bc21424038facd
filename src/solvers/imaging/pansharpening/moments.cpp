#include "solvers/imaging/pansharpening/moments.hpp"

#include <Eigen/Eigenvalues>

#include "base/errors.hpp"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging::detail {

Moments Moments::about(const Eigen::VectorXd& pivot, double count, const Eigen::VectorXd& sums,
                       const Eigen::MatrixXd& products) {
  if (count == 0) return {};
  return {count, pivot + sums / count, products - sums * sums.transpose() / count};
}

void Moments::add(const Moments& other) {
  if (count == 0) {
    *this = other;
  } else if (other.count > 0) {
    const Eigen::VectorXd apart = other.means - means;
    const double share = other.count / (count + other.count);
    products += other.products + apart * apart.transpose() * (count * share);
    means += share * apart;
    count += other.count;
  }
}

bool Moments::lie_near(const Eigen::VectorXd& pivot) const {
  if (count == 0) return true;
  const Eigen::Index bands = means.size() - 1;
  const Eigen::VectorXd squares = count * (means - pivot).cwiseAbs2(), spread = products.diagonal();
  return squares.head(bands).sum() <= 9 * spread.head(bands).sum() && squares[bands] <= 9 * spread[bands];
}

Components components_of(const Moments& moments) {
  if (moments.count < 2)
    fail<ArgumentError>("the bands and the pan band have {} pixels in common; expected 2 or more", moments.count);
  if (!moments.products.allFinite())
    fail<ArgumentError>("the values are too large to square; if they mark missing pixels, give them as nodata");
  const Eigen::Index bands = moments.means.size() - 1;
  const Eigen::MatrixXd covariance = moments.products / (moments.count - 1);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(covariance.topLeftCorner(bands, bands));
  const Eigen::VectorXd variances = solver.eigenvalues().reverse().cwiseMax(0), means = moments.means.head(bands);
  const double pan_mean = moments.means[bands], pan_variance = covariance(bands, bands);
  if (!(pan_variance > 1e-13 * pan_mean * pan_mean)) fail<ArgumentError>("the pan band is {:g} everywhere", pan_mean);
  if (!(variances[0] > 1e-13 * means.squaredNorm())) fail<ArgumentError>("the bands are the same everywhere");
  Eigen::VectorXd axis = solver.eigenvectors().col(bands - 1);
  const double shared = axis.dot(covariance.col(bands).head(bands));
  if (shared < 0) axis = -axis;
  return {static_cast<std::int64_t>(moments.count),
          {means.begin(), means.end()},
          {variances.begin(), variances.end()},
          {axis.begin(), axis.end()},
          pan_mean,
          std::sqrt(pan_variance),
          std::abs(shared) / std::sqrt(variances[0]) / std::sqrt(pan_variance)};
}

void warn_if_unfit(const Components& components, DType dtype) {
  const auto [lowest, highest] = range_of(dtype);
  if (const auto [least, most] = std::ranges::minmax(components.means); least < lowest || most > highest)
    warn(fmt::format("a band's mean is {:g}, so {} clips most of it; nothing is scaled", most > highest ? most : least,
                     name_of(dtype)));
  if (components.correlation < 0.7) {
    warn(
        fmt::format("the pan band's correlation with the first component is only {:.2f}, so colors will be distorted; "
                    "leave out bands that it does not cover, such as near infrared, and check that the grids agree",
                    components.correlation));
  } else if (components.axis.size() > 1 && std::ranges::max(components.axis) < 0) {
    warn("the pan band is dark where the bands are bright, so its detail is turned over");
  }
}

}  // namespace kernsmith::imaging::detail

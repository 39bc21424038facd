#pragma once

#include <vector>

namespace kernsmith::scattering {

/// Where an intensity is measured, and how sharply; all in 1/Ang. A resolution is empty, one value for all points, or
/// one for each. Zeros mean no smearing.
struct Points {
  std::vector<double> q = {};   ///< In 2-D, qx.
  std::vector<double> qy = {};  ///< Empty in 1-D.
  /// A pinhole's standard deviation; in 2-D the radial one.
  std::vector<double> dq = {};
  std::vector<double> dq_tangential = {};  ///< Only in 2-D.
  std::vector<double> slit_length = {};    ///< Half the length across q. Only in 1-D.
  std::vector<double> slit_width = {};     ///< Half the width along q.

  bool is_2d() const { return !qy.empty(); }
  bool operator==(const Points&) const = default;
};

/// How resolution is integrated. All but the last are sasmodels' rules, and differ only in 2-D.
enum class Accuracy { Low, Medium, High, ExtraHigh, Converged };

}  // namespace kernsmith::scattering

#pragma once

#include <kernsmith/plan.hpp>

#include "solvers/imaging/correlation/motions.hpp"
#include "solvers/imaging/correlation/pyramid.hpp"

namespace kernsmith::imaging::detail {

/// Gauss and Newton's iteration for one reference. The whole descent through the pyramid is one loop on the device; the
/// host inverts the normal matrices, and does so again only when pixels leave the frame or come back.
class GlobalFit {
 public:
  struct Outcome {
    Eigen::VectorXd motion;
    Status status = Status::NotConverged;
    double correlation = 0;
    double coverage = 0;
    int steps = 0;
  };

  /// The pyramid's frame must be its reference, whose weights lie in `box`. Throws ArgumentError if the texture there
  /// does not fix all the motions.
  GlobalFit(Pyramid pyramid, Motions motions, const Region& box, const MatchOptions& options);

  /// Finds the pyramid's frame, from `start` if it can.
  Outcome find(const Eigen::VectorXd& start);

 private:
  ks_fit fit_at(const Eigen::VectorXd& motion, int level) const;
  Eigen::MatrixXd normal_matrix(const Eigen::VectorXd& motion, int level) const;
  std::optional<std::string> prepare(const Eigen::VectorXd& motion);
  Outcome descend(const Eigen::VectorXd& start, int level);
  Outcome attempt(const Eigen::VectorXd& start, int level);
  std::optional<Eigen::VectorXd> search(const Eigen::VectorXd& start) const;

  Pyramid pyramid_;
  Motions motions_;
  Region box_;
  double min_correlation_;
  std::vector<ks_level> levels_;
  ks_frame_of_fit axes_{};
  /// From a motion to the `p` of a ks_fit, and back.
  Eigen::MatrixXd to_box_, from_box_;
  /// The weight inside the frame: at rest, and where the normal matrices were made.
  double full_weight_ = 0, prepared_weight_ = 0;
  bool is_determined_ = true;
  Array level_table_, fit_, solvers_, is_done_;
  Plan plan_;
};

}  // namespace kernsmith::imaging::detail

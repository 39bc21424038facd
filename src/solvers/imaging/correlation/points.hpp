#pragma once

#include <kernsmith/solvers/imaging/subsets.hpp>

#include "solvers/imaging/correlation/pyramid.hpp"
#include "solvers/imaging/correlation/support.hpp"

namespace kernsmith::imaging::detail {

/// Subsets around points, frame after frame: on a grid with affine motions, or scattered with shifts alone.
class Points {
 public:
  struct Layout {
    std::vector<ks_anchor> anchors;
    /// 0 for scattered points.
    std::int64_t columns = 0;
    int size = 0;
    int step = 0;
  };

  /// Throws ArgumentError unless `size` is one that a subset can have.
  static void check_size(int size);

  Points(const Shape& plane, const Support& support, const Layout& layout, const MatchOptions& options,
         const Device& device);

  /// Puts the points back at rest.
  void set_reference(const Array& image, const std::optional<Array>& weights);
  /// Returns how many points converged.
  std::int64_t match(const Array& frame);
  /// Makes the last frame the reference. Each subset keeps the weights that its material had.
  void rebase();

  struct Results {
    Fields fields;
    Array places;
  };
  /// Gradients are those of planes through the points within `reach`.
  Results results(int reach, Strain strain) const;

  Device device() const { return pyramid_.device(); }

 private:
  /// In the order of the kernel's.
  struct Tally {
    std::int32_t changed, converged, live;
  };
  Tally sweep(int start, std::array<double, 2> shift = {});
  /// Spreads what has converged, and takes back what stays isolated. Returns how many are left.
  std::int64_t settle(Tally tally);
  /// Returns how many it took back.
  std::int64_t drop_isolated();

  MatchOptions options_;
  Region box_;
  std::int64_t columns_;
  int size_, step_;
  Pyramid pyramid_;
  Array level_table_, first_anchors_, anchors_, points_, spare_, tally_;
  Kernel solve_;
  std::optional<Array> weights_;
  bool is_rebased_ = false;
  /// The host's copies: of the anchors, of the points now, and of those before this frame.
  std::vector<ks_anchor> known_anchors_;
  std::vector<ks_point> known_points_, last_points_;
  std::int64_t last_converged_ = 0;
};

}  // namespace kernsmith::imaging::detail

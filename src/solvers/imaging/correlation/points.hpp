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
  };

  /// Throws ArgumentError unless `size` is one that a subset can have.
  static void check_size(int size);

  Points(const Shape& plane, const Support& support, const Layout& layout, const MatchOptions& options,
         const Device& device);

  /// Puts the points back at rest.
  void set_reference(const Array& image, const std::optional<Array>& weights);
  /// Returns how many points converged.
  std::int64_t match(const Array& frame);
  /// Makes the last frame the reference, with no weights.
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

  MatchOptions options_;
  Region box_;
  std::int64_t columns_;
  int size_;
  Pyramid pyramid_;
  Array level_table_, first_anchors_, anchors_, points_, spare_, tally_;
  Kernel solve_;
  std::int64_t last_converged_ = 0;
};

}  // namespace kernsmith::imaging::detail

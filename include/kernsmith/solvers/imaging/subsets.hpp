#pragma once

#include <kernsmith/solvers/imaging/matching.hpp>

namespace kernsmith::imaging {

namespace detail {
struct SubsetState;
}

enum class Strain : std::uint8_t {
  Small,  ///< The symmetric part of the gradient: exx = du/dx, and exy = (du/dy + dv/dx) / 2.
  Green,  ///< Green and Lagrange's, which a rotation of any size leaves at zero.
};

struct SubsetOptions {
  MatchOptions match = {};
  /// The side of a subset in pixels: odd, from 5 to 255.
  int size = 31;
  /// The pixels from one point to the next.
  int step = 10;
  /// Gradients are those of a plane through this many points each way: odd, up to 51. With 1, each subset's own.
  int window = 5;
  Strain strain = Strain::Small;
};

/// Arrays of float32 with a value for each point of the grid, as (rows, columns).
struct Fields {
  /// Where the points are in the reference.
  Array x, y;
  Array u, v, du_dx, du_dy, dv_dx, dv_dy, exx, eyy, exy;
  Array correlation;
  /// A Status as uint8, so 0 where the point converged.
  Array status;
};

/// A handle to digital image correlation by subsets: each point of a grid gets an affine motion of its own. As for a
/// Correlator, a frame starts from the last, brightness and contrast do not matter, and calls take turns.
class SubsetCorrelator {
 public:
  /// The grid is centered in the region, with whole subsets inside it.
  explicit SubsetCorrelator(const Array& reference, const SubsetOptions& options = {});

  /// It waits for the device.
  Fields correlate(const Array& frame) const;

  /// Later frames are measured against this image, from rest, on the same grid.
  void set_reference(const Array& reference) const;
  /// Later frames are matched with the last one, and still count from the reference. The points that did not converge
  /// in it are lost, and the mask follows the material. Throws ArgumentError if all would be lost.
  void rebase() const;

  Device device() const;

 private:
  std::shared_ptr<detail::SubsetState> state_;
};

}  // namespace kernsmith::imaging

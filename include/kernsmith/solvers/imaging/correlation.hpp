#pragma once

#include <kernsmith/solvers/imaging/lensing.hpp>
#include <kernsmith/solvers/imaging/matching.hpp>

namespace kernsmith::imaging {

namespace detail {
struct CorrelatorState;
}

struct CorrelationOptions {
  MatchOptions match = {};
  /// The motions to look for, about the image's center: "x" and "y" in pixels; "r", a small rotation in degrees with u
  /// along +y; and in percent "exx", "eyy", "exy" (du/dy), "eyx" (dv/dx), "exy2" (both of those) and "z" (zoom).
  std::vector<std::string> fields = {"x", "y", "exx", "eyy", "exy", "eyx"};
  /// Up to 64 more, as (count, 2, height, width): the u and the v of each.
  std::optional<Array> basis = {};
};

/// How a frame lies against the reference: frame(x + u, y + v) = reference(x, y).
struct Motion {
  Status status = Status::NotConverged;
  /// At the image's center, and without what the `basis` adds.
  double u = 0, v = 0, du_dx = 0, du_dy = 0, dv_dx = 0, dv_dy = 0;
  /// The amount of each of the `fields`, and then of each of the `basis`.
  std::vector<double> parameters = {};
  /// Zero-normalized, from -1 to 1.
  double correlation = 0;
  /// The part of the region that is still inside the frame.
  double coverage = 0;
  int iterations = 0;

  bool converged() const { return status == Status::Converged; }
};

/// A handle to global digital image correlation: one motion for a whole region, frame after frame. It is indifferent to
/// brightness and contrast. Colors become gray. Safe from several threads, whose calls take turns.
class Correlator {
 public:
  /// Without a region or a mask, a border of 5% is left out. Throws ArgumentError, also if the reference's texture
  /// cannot tell the fields apart.
  explicit Correlator(const Array& reference, const CorrelationOptions& options = {});

  /// Starts from the last frame that converged. It waits for the device.
  Motion correlate(const Array& frame) const;

  /// Later frames are measured against this image, from rest, in the same region.
  void set_reference(const Array& reference) const;
  /// Later frames are matched with the last one, which must have converged, while the region follows the material and
  /// motions still count from the reference. For patterns that change as they stretch. Not with a `basis`.
  void rebase() const;

  /// u and v at each pixel of the reference, for the last frame; NaN if that did not converge.
  Deflection displacement() const;

  Device device() const;

 private:
  std::shared_ptr<detail::CorrelatorState> state_;
};

}  // namespace kernsmith::imaging

#pragma once

#include <array>
#include <kernsmith/solvers/imaging/matching.hpp>

#include "solvers/imaging/correlation/hot_pixels.hpp"
#include "solvers/imaging/kernels.hpp"
#include "solvers/imaging/kernels/records.h"

namespace kernsmith::imaging::detail {

/// u, du/dx and du/dy, and the same for v.
using Affine = std::array<double, 6>;

/// A host's structs as a kernel's pointer takes them.
template <class T>
Array records(std::int64_t count, const Device& device) {
  return empty({count, sizeof(T)}, DType::UInt8, device);
}

/// The latest frame and the reference, each at several sizes. Level 0 of the frame holds its spline's coefficients.
class Pyramid {
 public:
  /// Throws ArgumentError if the image is too small for that many levels.
  Pyramid(const Shape& plane, int level_count, int order, const Device& device);

  /// These throw ArgumentError for an image of another size or on another device.
  void load(const Array& frame) const;
  /// Also finds the hot pixels, which are mended from then on.
  void load_reference(const Array& image);
  /// Makes the loaded frame the reference.
  void take_as_reference(const std::optional<Array>& weights) const;

  /// Where the reference lies in the frame, beyond the `motion` about (0, 0): the shift in the reference's pixels that
  /// matches best, as x and y. `box` is around the weights. It waits for the device.
  std::array<double, 2> find_shift(const Affine& motion, const Region& box) const;

  /// A kernel from `files`, with what samples a frame, for teams of `team` threads on a GPU.
  Kernel kernel(Macros macros, const std::string& name, std::vector<std::string> files, int team) const;

  Shape plane() const { return {levels_[0].height, levels_[0].width}; }
  Device device() const { return frame_.device(); }
  const std::vector<ks_level>& levels() const { return levels_; }
  const Array& frame() const { return frame_; }
  const Array& reference() const { return reference_; }

 private:
  Array gray_of(const Array& image, std::string_view what) const;
  Array top_of(const Array& images) const;
  void fill_levels(const Array& images) const;

  std::vector<ks_level> levels_;
  int order_;
  Array frame_;
  Array reference_;
  Kernel halve_;
  Kernel pack_;
  HotPixels hot_;
};

}  // namespace kernsmith::imaging::detail

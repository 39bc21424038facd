#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::imaging::detail {

/// A sensor's hot and dead pixels stay where they are, and a few of them outweigh all of a faint pattern that moves.
class HotPixels {
 public:
  HotPixels() = default;
  /// Those of a gray image that lie more than six of its deviations beyond all four neighbors. Any draw a warning.
  explicit HotPixels(const Array& image);

  /// With the mean of its neighbors for each of them.
  Array mended(const Array& image) const;

 private:
  /// Without the outermost rows and columns.
  std::optional<Array> is_hot_;
};

}  // namespace kernsmith::imaging::detail

#include "solvers/imaging/correlation/hot_pixels.hpp"

#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::imaging::detail {
namespace {

// The inner pixels, and those to the left of, to the right of, above and below each.
std::array<Array, 5> with_neighbors(const Array& image) {
  const auto part = [&](std::int64_t top, std::int64_t left) {
    return image[{Slice{top, image.shape()[0] - 2 + top}, Slice{left, image.shape()[1] - 2 + left}}];
  };
  return {part(1, 1), part(1, 0), part(1, 2), part(0, 1), part(2, 1)};
}

}  // namespace

HotPixels::HotPixels(const Array& image) {
  const Array values = image.astype(DType::Float32).evaluate();
  const auto [own, left, right, above, below] = with_neighbors(values);
  const Array beyond = maximum(own - maximum(maximum(left, right), maximum(above, below)),
                               minimum(minimum(left, right), minimum(above, below)) - own);
  const Array is_hot = beyond > 6 * sqrt(var(values));
  const auto count = sum(is_hot).item<std::int64_t>();
  // More than a few are the pattern itself.
  if (count == 0 || count > image.size() / 1000) return;
  is_hot_ = is_hot.evaluate();
  const auto [row, column] = std::div(argmax(is_hot).item<std::int64_t>(), is_hot.shape()[1]);
  warn(fmt::format(
      "the reference has {}, the first at x = {}, y = {}; in every image the mean of its neighbors stands in for each",
      format_count(count, "hot or dead pixel"), column + 1, row + 1));
}

Array HotPixels::mended(const Array& image) const {
  if (!is_hot_) return image;
  const auto [own, left, right, above, below] = with_neighbors(image.astype(DType::Float32));
  Array result = image.astype(DType::Float32).copy();
  result.set({Slice{1, -1}, Slice{1, -1}}, where(*is_hot_, (left + right + above + below) / 4, own));
  return result;
}

}  // namespace kernsmith::imaging::detail

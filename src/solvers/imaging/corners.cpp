#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>
#include <kernsmith/solvers/imaging/tracking.hpp>
#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/imaging/kernels.hpp"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging {
namespace {

std::int64_t commonest_on_border(const Array& frame) {
  const Array border = concatenate({frame[0], frame[-1], frame[{ellipsis, 0}], frame[{ellipsis, -1}]});
  std::map<std::int64_t, std::int64_t> counts;
  for (const std::int64_t value : border.astype(DType::Int64).to_vector<std::int64_t>()) ++counts[value];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

// Red, green and blue as one number, without alpha.
Array packed_colors(const Array& frames) {
  const auto channel = [&](int c) { return frames[{ellipsis, c}].astype(DType::Int32); };
  return frames.shape()[3] < 3 ? channel(0) : channel(0) * 0x10000 + channel(1) * 0x100 + channel(2);
}

}  // namespace

Corners count_moves(const Array& positions, std::int64_t background) {
  if (positions.ndim() != 2 || positions.shape()[1] != 2 || positions.dtype() != DType::Int64) {
    fail<ArgumentError>("the positions are {} of shape {}; expected int64 of (frames, 2)", name_of(positions.dtype()),
                        format_shape(positions.shape()));
  }
  Corners result{.positions = positions, .background = background};
  std::int64_t last_x = -1, last_y = -1;
  for (const auto [x, y] : positions.to_vector<std::array<std::int64_t, 2>>()) {
    if (x < 0) continue;
    if (last_x >= 0) {
      result.left += int{x < last_x}, result.right += int{x > last_x};
      result.up += int{y < last_y}, result.down += int{y > last_y};
    }
    last_x = x, last_y = y;
  }
  return result;
}

Corners corners(const Array& frames, std::optional<std::int64_t> background) {
  const Shape& shape = frames.shape();
  if (shape.size() == 4 && shape[3] >= 1 && shape[3] <= 4 && frames.dtype() == DType::UInt8)
    return corners(packed_colors(frames), background);
  if (shape.size() != 3 || frames.size() == 0 || shape[1] * shape[2] > 1 << 30) {
    fail<ArgumentError>(
        "the frames have shape {}; expected (frames, height, width), or colors in uint8, each of 1 to 2^30 pixels",
        format_shape(shape));
  }
  if (!is_integer(frames.dtype()) && frames.dtype() != DType::Bool)
    fail<ArgumentError>("the frames are {}; a corner needs equal pixels, so expected integers",
                        name_of(frames.dtype()));
  const Array stack = detail::readable(frames);
  const Device device = stack.device();
  const std::int64_t plain = background ? *background : commonest_on_border(stack[0]);
  const auto [lowest, highest] = detail::range_of(stack.dtype());
  if (double(plain) < lowest || (size_of(stack.dtype()) < 8 && double(plain) > highest))
    fail<ArgumentError>("the background is {}, which {} cannot hold", plain, name_of(frames.dtype()));
  const Array firsts = full({shape[0]}, INT32_MAX, DType::Int32, device);
  const Kernel kernel = detail::Macros().reads(stack.dtype()).kernel("corners", {"corners.cu"}, device);
  detail::in_bands(shape[0] * shape[1], 20.0 * double(shape[2]), device, [&](std::int64_t first, std::int64_t count) {
    kernel(detail::pixel_threads(shape[2], count, device), firsts, stack, shape[1], shape[2], plain, first, count);
  });
  std::vector<std::int64_t> positions;
  for (const std::int32_t place : firsts.to_vector<std::int32_t>()) {
    positions.push_back(place == INT32_MAX ? -1 : place % shape[2]);
    positions.push_back(place == INT32_MAX ? -1 : place / shape[2]);
  }
  return count_moves(asarray(positions, device).reshape({-1, 2}), plain);
}

}  // namespace kernsmith::imaging

#include "solvers/imaging/correlation/pyramid.hpp"

#include <bit>
#include <cmath>
#include <kernsmith/fft.hpp>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/solvers/imaging/filters.hpp>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "solvers/imaging/pixels.hpp"
#include "solvers/imaging/separable.hpp"

namespace kernsmith::imaging::detail {
namespace {

std::vector<ks_level> lay_out_levels(const Shape& plane, int count) {
  std::vector<ks_level> levels;
  for (ks_level level{0, int(plane[1]), int(plane[0])}; std::ssize(levels) < count;) {
    if (std::min(level.width, level.height) < 8) {
      fail<ArgumentError>("an image of shape {} is too small for {}; each needs 8 by 8 pixels", format_shape(plane),
                          format_count(count, "level"));
    }
    levels.push_back(level);
    level = {level.offset + (level.width * level.height + 63) / 64 * 64, (level.width + 1) / 2, (level.height + 1) / 2};
  }
  return levels;
}

std::int64_t pixels_in(const std::vector<ks_level>& levels) {
  return levels.back().offset + std::int64_t{levels.back().width} * levels.back().height;
}

// As `Stencils` in the kernel.
std::vector<double> stencils_of(int order) {
  if (order == 1) return {0, 0, 1, 0, 0, 1.0 / 12, -8.0 / 12, 0, 8.0 / 12, -1.0 / 12};
  if (order == 3) return {0, 1.0 / 6, 4.0 / 6, 1.0 / 6, 0, 0, -0.5, 0, 0.5, 0};
  return {1.0 / 120, 26.0 / 120, 66.0 / 120, 26.0 / 120, 1.0 / 120, -1.0 / 24, -10.0 / 24, 0, 10.0 / 24, 1.0 / 24};
}

}  // namespace

Pyramid::Pyramid(const Shape& plane, int level_count, int order, const Device& device)
    : levels_(lay_out_levels(plane, level_count)),
      order_(order),
      frame_(empty({pixels_in(levels_)}, DType::Float32, device)),
      reference_(empty({pixels_in(levels_), 4}, DType::Float32, device)),
      halve_(Macros().kernel("halve", {"records.h", "pyramid.cu"}, device)),
      pack_(Macros().kernel("pack", {"records.h", "pyramid.cu"}, device)) {}

Array Pyramid::top_of(const Array& images) const {
  return images.slice(0, 0, std::int64_t{levels_[0].width} * levels_[0].height).reshape(plane());
}

void Pyramid::fill_levels(const Array& images) const {
  for (std::size_t i = 1; i < levels_.size(); ++i) {
    in_bands(levels_[i].height, 100.0 * levels_[i].width, device(), [&](std::int64_t first, std::int64_t count) {
      halve_(pixel_threads(levels_[i].width, divide_up(count, 4), device()), images, levels_[i - 1], levels_[i], first);
    });
  }
}

Array Pyramid::gray_of(const Array& image, std::string_view what) const {
  const Extents extents = extents_of(image, what);
  if (Shape{extents.height, extents.width} != plane()) {
    fail<ArgumentError>("{} has shape {}; expected the reference's, {}", what, format_shape(image.shape()),
                        format_shape(plane()));
  }
  check_device(image, device(), what);
  return image.ndim() == 2 ? image : to_gray(image, {.dtype = DType::Float32});
}

void Pyramid::load_reference(const Array& image) {
  const Array gray = gray_of(image, "the reference");
  hot_ = HotPixels(gray);
  load(gray);
}

void Pyramid::load(const Array& frame) const {
  const Taps& taps = spline_prefilter(order_, DType::Float32);
  filter_into(top_of(frame_), readable(hot_.mended(gray_of(frame, "the frame"))), {taps, taps, Boundary::Mirror},
              DType::Float32);
  fill_levels(frame_);
}

void Pyramid::take_as_reference(const std::optional<Array>& weights) const {
  const Array mask = weights ? empty_like(frame_) : frame_;
  if (weights) device().queue().copy(top_of(mask), *weights), fill_levels(mask);
  for (const ks_level& level : levels_) {
    const bool is_coarse = level.offset > 0;
    const Reals stencils(stencils_of(is_coarse ? 1 : order_), DType::Float32);
    in_bands(level.height, 200.0 * level.width, device(), [&](std::int64_t first, std::int64_t count) {
      pack_(pixel_threads(level.width, count, device()), reference_, frame_, mask, int{weights.has_value()}, level,
            int{is_coarse}, stencils.argument(), first);
    });
  }
}

Kernel Pyramid::kernel(Macros macros, const std::string& name, std::vector<std::string> files, int team) const {
  macros.reads(DType::Float32).number("KS_ORDER", order_).number("KS_TEAM", takes_gpu_form(device()) ? team : 1);
  files.insert(files.begin(), {"records.h", "common/team.h", "splines.h", "frames.h"});
  return macros.kernel(name, files, device());
}

std::array<double, 2> Pyramid::find_shift(const Affine& motion, const Region& box) const {
  // A coarse level is quick, and forgives a strain that is not yet known.
  std::size_t index = 0;
  while (index + 1 < levels_.size() && std::min(box.x1 - box.x0, box.y1 - box.y0) >> index >= 64) ++index;
  const ks_level& level = levels_[index];
  const double size = 1 << index;
  const std::int64_t rows = std::bit_ceil(unsigned(level.height * 3 / 2));
  const std::int64_t columns = std::bit_ceil(unsigned(level.width * 3 / 2));
  const Array planes = zeros({2, rows, columns}, DType::Complex64, device());
  const Reals scaled({motion[0] / size, motion[1], motion[2], motion[3] / size, motion[4], motion[5]}, DType::Float32);
  const Kernel directions = kernel(Macros(), "directions", {"directions.cu"}, 32);
  in_bands(level.height, 400.0 * level.width, device(), [&](std::int64_t first, std::int64_t count) {
    directions(pixel_threads(level.width, count, device()), planes, columns, rows * columns, reference_, frame_, level,
               scaled.argument(), first);
  });
  const Array spectra = fft::fft2(planes);
  const auto best = argmax(real(fft::ifft2(conj(spectra[0]) * spectra[1]))).item<std::int64_t>();
  // Of the shifts that differ by a period, the one that leaves the box nearest to the image's middle.
  const auto unwrapped = [size](std::int64_t shift, std::int64_t period, std::int64_t from, std::int64_t to, int side) {
    const double wanted = (side - double(from + to) / size) / 2;
    return size * (double(shift) + double(period) * std::round((wanted - double(shift)) / double(period)));
  };
  return {unwrapped(best % columns, columns, box.x0, box.x1, level.width),
          unwrapped(best / columns, rows, box.y0, box.y1, level.height)};
}

}  // namespace kernsmith::imaging::detail

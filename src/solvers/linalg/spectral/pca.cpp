#include <algorithm>
#include <kernsmith/math.hpp>
#include <kernsmith/products.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/shapes.hpp>
#include <kernsmith/solvers/linalg/pca.hpp>
#include <kernsmith/solvers/linalg/spectral.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::linalg {
namespace {

Array rows_of(const Array& values, std::int64_t width, const char* what) {
  if (values.ndim() == 0 || values.shape().back() != width)
    fail<ArgumentError>("pca: the {} have shape {}; expected rows of {}", what, format_shape(values.shape()), width);
  return solvers::as_reals(values, "pca");
}

}  // namespace

Array PcaResult::transform(const Array& samples) const {
  return matmul(rows_of(samples, mean.size(), "samples") - mean, components.transpose());
}

Array PcaResult::inverse_transform(const Array& scores) const {
  return matmul(rows_of(scores, singular_values.size(), "scores"), components) + mean;
}

PcaResult pca(const Array& samples, std::optional<std::int64_t> components) {
  if (samples.ndim() != 2 || samples.shape()[0] < 2 || samples.size() == 0) {
    fail<ArgumentError>("pca: the shape is {}; expected at least two samples, in the rows of a matrix",
                        format_shape(samples.shape()));
  }
  const Array x = solvers::as_reals(samples, "pca");
  const std::int64_t most = std::ranges::min(x.shape()), count = components.value_or(most);
  if (count < 1 || count > most)
    fail<ArgumentError>("pca: {} components are asked of the shape {}; expected 1 to {}", count,
                        format_shape(x.shape()), most);
  if (any(!isfinite(x)).item<bool>()) {
    const auto [place, value] = solvers::first_marked(!isfinite(x), x);
    fail<ArgumentError>("pca: the entry {} is {}; expected finite numbers", place, value);
  }
  // Far from zero, the mean's own rounding would pass for a component.
  const Array center = mean(x, 0), rest = mean(x - center, 0);
  const SvdResult parts = svd(x - center - rest, false);
  const Array axes = parts.vh->slice(0, 0, count), values = parts.s.slice(0, 0, count);
  const Array largest = take_along_axis(axes, argmax(abs(axes), 1, true), 1, IndexMode::Clip);
  const Array relative = square(parts.s / parts.s[0]);
  PcaResult result{where(largest < 0, -axes, axes), square(values) / (x.shape()[0] - 1),
                   where(values > 0, relative.slice(0, 0, count) / sum(relative), 0), values, center};
  result.components.evaluate();
  return result;
}

}  // namespace kernsmith::linalg

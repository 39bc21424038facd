#include <mutex>

#include "base/errors.hpp"
#include "solvers/imaging/correlation/points.hpp"

namespace kernsmith::imaging {
namespace detail {

struct SubsetState {
  SubsetOptions options;
  std::optional<Array> weights;
  Points points;
  /// Unset if no frame has come since the reference or the last rebase.
  std::optional<std::int64_t> converged = {};
  std::mutex mutex = {};
};

}  // namespace detail

namespace {

detail::Points::Layout lay_out_grid(const Region& box, const std::optional<Array>& weights,
                                    const SubsetOptions& options) {
  const std::int64_t width = box.x1 - box.x0, height = box.y1 - box.y0, step = options.step;
  if (std::min(width, height) < options.size)
    fail<ArgumentError>("the region is {} by {} pixels, too small for a subset of {}", width, height, options.size);
  const std::int64_t columns = (width - options.size) / step + 1, rows = (height - options.size) / step + 1;
  if (rows * columns > 1 << 26) fail<ArgumentError>("the grid has {} points; expected at most 2^26", rows * columns);
  const std::int64_t left = box.x0 + (width - 1 - (columns - 1) * step) / 2;
  const std::int64_t top = box.y0 + (height - 1 - (rows - 1) * step) / 2;
  std::vector<float> centers(rows * columns, 1);
  if (weights) {
    centers =
        (*weights)[{Slice{top, top + rows * step, step}, Slice{left, left + columns * step, step}}].to_vector<float>();
  }
  detail::Points::Layout layout{{}, columns, options.size, options.step};
  for (std::int64_t i = 0; i < rows * columns; ++i) {
    const std::int64_t x = left + i % columns * step, y = top + i / columns * step;
    layout.anchors.push_back({float(x), float(y), {}, centers[i] > 0 ? ks_converged : ks_masked});
  }
  return layout;
}

}  // namespace

SubsetCorrelator::SubsetCorrelator(const Array& reference, const SubsetOptions& options) {
  detail::check_match_options(options.match);
  detail::Points::check_size(options.size);
  if (options.step < 1) fail<ArgumentError>("the step is {}; expected 1 or more pixels", options.step);
  if (options.window < 1 || options.window > 51 || options.window % 2 == 0)
    fail<ArgumentError>("the window is {}; expected an odd number of points from 1 to 51", options.window);
  const Shape plane = detail::plane_of(reference, "the reference");
  const Device device = reference.device();
  const std::optional<Array> weights = detail::weights_of(options.match.region, options.match.mask, plane, device);
  const detail::Support support = detail::support_of(weights, plane);
  state_ = std::make_shared<detail::SubsetState>(
      options, weights,
      detail::Points(plane, support, lay_out_grid(support.box, weights, options), options.match, device));
  set_reference(reference);
}

Fields SubsetCorrelator::correlate(const Array& frame) const {
  const std::scoped_lock lock(state_->mutex);
  state_->converged = state_->points.match(frame);
  return state_->points.results(state_->options.window / 2, state_->options.strain).fields;
}

void SubsetCorrelator::set_reference(const Array& reference) const {
  const std::scoped_lock lock(state_->mutex);
  state_->points.set_reference(reference, state_->weights);
  state_->converged.reset();
}

void SubsetCorrelator::rebase() const {
  const std::scoped_lock lock(state_->mutex);
  if (!state_->converged) return;
  if (*state_->converged == 0) fail<ArgumentError>("cannot rebase on a frame in which no point converged");
  state_->points.rebase();
  state_->converged.reset();
}

Device SubsetCorrelator::device() const { return state_->points.device(); }

}  // namespace kernsmith::imaging

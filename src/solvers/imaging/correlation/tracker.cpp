#include <kernsmith/solvers/imaging/tracking.hpp>
#include <mutex>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/imaging/correlation/points.hpp"

namespace kernsmith::imaging {
namespace detail {

struct TrackerState {
  Points points;
  std::mutex mutex = {};
};

}  // namespace detail

Tracker::Tracker(const Array& first, const Array& points, const TrackOptions& options) {
  detail::check_match_options(options.match);
  detail::Points::check_size(options.size);
  if (options.match.region || options.match.mask)
    fail<ArgumentError>("a tracker takes no region or mask; give those to the search for its points");
  const Shape plane = detail::plane_of(first, "the first frame");
  if (points.ndim() != 2 || points.shape()[1] != 2 || points.shape()[0] > 1 << 26 || is_complex(points.dtype())) {
    fail<ArgumentError>("the points are {} of shape {}; expected real numbers of (count, 2), at most 2^26",
                        name_of(points.dtype()), format_shape(points.shape()));
  }
  detail::Points::Layout layout{.size = options.size};
  for (const auto [x, y] : points.astype(DType::Float32).to_vector<std::array<float, 2>>()) {
    if (!(x >= -0.5 && y >= -0.5 && x <= double(plane[1]) - 0.5 && y <= double(plane[0]) - 0.5)) {
      fail<ArgumentError>("point {} is at x = {}, y = {}, outside a frame of {} by {} pixels", layout.anchors.size(), x,
                          y, plane[1], plane[0]);
    }
    layout.anchors.push_back({x, y, {}, ks_converged});
  }
  state_ = std::make_shared<detail::TrackerState>(
      detail::Points(plane, detail::support_of({}, plane), layout, options.match, first.device()));
  state_->points.set_reference(first, {});
}

Tracks Tracker::track(const Array& frame) const {
  const std::scoped_lock lock(state_->mutex);
  const bool has_any = state_->points.match(frame) > 0;
  const auto [fields, places] = state_->points.results(0, Strain::Small);
  if (has_any) state_->points.rebase();
  return {places, fields.correlation[0], fields.status[0]};
}

Device Tracker::device() const { return state_->points.device(); }

}  // namespace kernsmith::imaging

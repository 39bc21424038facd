#include "solvers/imaging/correlation/points.hpp"

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "solvers/imaging/correlation/consensus.hpp"

namespace kernsmith::imaging::detail {

void Points::check_size(int size) {
  if (size < 5 || size > 255 || size % 2 == 0)
    fail<ArgumentError>("the size of a subset is {}; expected an odd number from 5 to 255", size);
}

Points::Points(const Shape& plane, const Support& support, const Layout& layout, const MatchOptions& options,
               const Device& device)
    : options_(options),
      box_(support.box),
      columns_(layout.columns),
      size_(layout.size),
      step_(layout.step),
      pyramid_(plane, options.levels.value_or(std::min(levels_for(support, 16, 256), 4)), options.order, device),
      level_table_(asarray(pyramid_.levels(), device)),
      first_anchors_(asarray(layout.anchors, device)),
      anchors_(empty_like(first_anchors_)),
      points_(records<ks_point>(std::ssize(layout.anchors), device)),
      spare_(empty_like(points_)),
      tally_(empty({3}, DType::Int32, device)),
      solve_(pyramid_.kernel(Macros().number("KS_IS_AFFINE", int{columns_ > 0}), "subsets", {"subset.h", "subsets.cu"},
                             32)) {}

void Points::set_reference(const Array& image, const std::optional<Array>& weights) {
  pyramid_.load_reference(image);
  pyramid_.take_as_reference(weights);
  device().queue().copy(anchors_, first_anchors_);
  device().queue().fill(points_, 0);
  weights_ = weights, is_rebased_ = false;
  known_anchors_ = anchors_.to_vector<ks_anchor>(), known_points_.assign(known_anchors_.size(), {});
  last_converged_ = points_.shape()[0];
}

Points::Tally Points::sweep(int start, std::array<double, 2> shift) {
  const std::int64_t count = points_.shape()[0];
  device().queue().fill(tally_, 0);
  in_bands(count, 2000.0 * size_ * size_, device(), [&](std::int64_t first, std::int64_t teams) {
    solve_({.grid = teams, .block = takes_gpu_form(device()) ? 32 : 1}, spare_, tally_, points_, anchors_,
           pyramid_.reference(), pyramid_.frame(), weights_.value_or(pyramid_.frame()), int{weights_ && is_rebased_},
           level_table_, pyramid_.levels().size(), size_ / 2, count, columns_, start, shift[0], shift[1],
           options_.tolerance, options_.max_iterations, options_.min_correlation.value_or(0.8), first);
  });
  Tally tally{};
  tally_.download(&tally);
  std::swap(points_, spare_);
  return tally;
}

std::int64_t Points::drop_isolated() {
  device().queue().download(known_points_.data(), known_points_.size() * sizeof(ks_point), points_);
  const std::vector<std::int32_t> isolated =
      columns_ > 0 ? isolated_on_grid(known_points_, known_anchors_, columns_, size_, step_)
                   : isolated_among_scattered(known_points_, known_anchors_);
  if (isolated.empty()) return 0;
  for (const std::int32_t i : isolated) {
    std::ranges::copy(last_points_[i].p, known_points_[i].p);
    known_points_[i].status = ks_isolated;
  }
  for (ks_point& point : known_points_) point.is_fresh = int{point.status == ks_converged};
  device().queue().upload(points_, known_points_.data(), known_points_.size() * sizeof(ks_point));
  return std::ssize(isolated);
}

std::int64_t Points::settle(Tally tally) {
  // A false match keeps its point from trying what the neighbors found, so there is a second round without those.
  for (int round = 0;; ++round) {
    for (bool spreads = columns_ > 0 && tally.converged > 0; spreads; spreads = tally.changed > 0)
      tally = sweep(ks_from_neighbor);
    const std::int64_t dropped = drop_isolated(), left = tally.converged - dropped;
    if (dropped == 0 || left == 0 || round == 1) return left;
  }
}

std::int64_t Points::match(const Array& frame) {
  pyramid_.load(frame);
  last_points_ = known_points_;
  Tally tally = sweep(ks_from_last);
  // Coarse levels can be misled by lighting, or by a background that stands still.
  if (tally.converged < tally.live && pyramid_.levels().size() > 1) tally = sweep(ks_from_last_closely);
  std::int64_t converged = settle(tally);
  if (2 * converged < std::min<std::int64_t>(tally.live, last_converged_))
    converged = settle(sweep(ks_from_shift, pyramid_.find_shift({}, box_)));
  if (converged > 0) last_converged_ = converged;
  return converged;
}

void Points::rebase() {
  Macros().kernel("rebase", {"records.h", "fields.cu"}, device())({.threads = points_.shape()[0]}, points_, anchors_);
  pyramid_.take_as_reference({});
  is_rebased_ = true;
  known_anchors_ = anchors_.to_vector<ks_anchor>(), known_points_.assign(known_anchors_.size(), {});
}

Points::Results Points::results(int reach, Strain strain) const {
  const std::int64_t count = points_.shape()[0], columns = columns_ > 0 ? columns_ : count;
  const std::int64_t rows = columns_ > 0 ? count / columns : 1;
  const Array planes = empty({12, rows, columns}, DType::Float32, device());
  const Array places = empty({count, 2}, DType::Float32, device());
  const Array status = empty({rows, columns}, DType::UInt8, device());
  Macros().kernel("fields", {"records.h", "fields.cu"}, device())({.threads = count}, planes, places, status, points_,
                                                                  anchors_, rows, columns, reach,
                                                                  int{strain == Strain::Green});
  return {{planes[0], planes[1], planes[2], planes[3], planes[4], planes[5], planes[6], planes[7], planes[8], planes[9],
           planes[10], planes[11], status},
          places};
}

}  // namespace kernsmith::imaging::detail

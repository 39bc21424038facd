#include "solvers/imaging/correlation/points.hpp"

#include "base/errors.hpp"
#include "solvers/common/programs.hpp"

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
  pyramid_.load(image, "the reference");
  pyramid_.take_as_reference(weights);
  device().queue().copy(anchors_, first_anchors_);
  device().queue().fill(points_, 0);
  last_converged_ = points_.shape()[0];
}

Points::Tally Points::sweep(int start, std::array<double, 2> shift) {
  const std::int64_t count = points_.shape()[0];
  device().queue().fill(tally_, 0);
  in_bands(count, 2000.0 * size_ * size_, device(), [&](std::int64_t first, std::int64_t teams) {
    solve_({.grid = teams, .block = solvers::takes_gpu_form(device()) ? 32 : 1}, spare_, tally_, points_, anchors_,
           pyramid_.reference(), pyramid_.frame(), level_table_, pyramid_.levels().size(), size_ / 2, count, columns_,
           start, shift[0], shift[1], options_.tolerance, options_.iterations, options_.min_correlation.value_or(0.8),
           first);
  });
  Tally tally{};
  tally_.download(&tally);
  std::swap(points_, spare_);
  return tally;
}

std::int64_t Points::match(const Array& frame) {
  pyramid_.load(frame, "the frame");
  Tally tally = sweep(ks_from_last);
  // Coarse levels can be misled by lighting, or by a background that stands still.
  if (tally.converged < tally.live && pyramid_.levels().size() > 1) tally = sweep(ks_from_last_closely);
  const auto spread = [&] {
    if (columns_ == 0 || tally.converged == 0) return;
    do tally = sweep(ks_from_neighbor);
    while (tally.changed > 0);
  };
  spread();
  if (2 * std::int64_t{tally.converged} < std::min<std::int64_t>(tally.live, last_converged_)) {
    tally = sweep(ks_from_shift, pyramid_.find_shift({}, box_));
    spread();
  }
  if (tally.converged > 0) last_converged_ = tally.converged;
  return tally.converged;
}

void Points::rebase() {
  Macros().kernel("rebase", {"records.h", "fields.cu"}, device())({.threads = points_.shape()[0]}, points_, anchors_);
  pyramid_.take_as_reference({});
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

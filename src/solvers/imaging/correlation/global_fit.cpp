#include "solvers/imaging/correlation/global_fit.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/imaging/correlation/normal.hpp"

namespace kernsmith::imaging::detail {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// A tile's sums that come before those of the model's terms, which are 1, f and a sensitivity for each field.
constexpr std::int64_t level_sums = 4;

std::vector<ks_level> tiled_levels(const Pyramid& pyramid, const Region& box) {
  std::vector<ks_level> levels = pyramid.levels();
  const std::int64_t wanted = 4 * std::int64_t{pyramid.device().info().compute_units};
  for (std::size_t i = 0; i < levels.size(); ++i) {
    ks_level& level = levels[i];
    level.left = int(box.x0 >> i), level.right = int(divide_up(box.x1, 1 << i));
    level.top = int(box.y0 >> i), level.bottom = int(divide_up(box.y1, 1 << i));
    const std::int64_t rows = level.bottom - level.top;
    level.tile_columns = int(divide_up(level.right - level.left, 64));
    level.run = int(divide_up(rows, 4 * std::max<std::int64_t>(wanted / level.tile_columns, 1)));
    level.tiles = int(
        takes_gpu_form(pyramid.device()) ? level.tile_columns * divide_up(rows, 4 * std::int64_t{level.run}) : rows);
  }
  return levels;
}

Geometry teams(std::int64_t count, std::int64_t rows, const Device& device) {
  return {.grid = {count, rows}, .block = takes_gpu_form(device) ? 256 : 1};
}

Kernel sums_kernel(const Pyramid& pyramid, const Motions& motions, bool is_normal) {
  return pyramid.kernel(Macros().number("KS_BASIS", motions.basis_count()).number("KS_NORMAL", int{is_normal}),
                        "global_sums", {"global_sums.cu"}, 256);
}

}  // namespace

GlobalFit::GlobalFit(Pyramid pyramid, Motions motions, const Region& box, const MatchOptions& options)
    : pyramid_(std::move(pyramid)),
      motions_(std::move(motions)),
      box_(box),
      min_correlation_(options.min_correlation.value_or(0.5)),
      levels_(tiled_levels(pyramid_, box)),
      level_table_(asarray(levels_, pyramid_.device())),
      fit_(records<ks_fit>(1, pyramid_.device())),
      solvers_(empty({36 + std::ssize(levels_) * (motions_.span.rows() + 2) * (motions_.span.rows() + 2)},
                     DType::Float32, pyramid_.device())),
      is_done_(zeros({}, DType::Int32, pyramid_.device())),
      plan_(pyramid_.device(), {.name = "correlation"}) {
  const Device device = pyramid_.device();
  const std::int64_t count = motions_.span.rows();
  axes_ = {float(box.x0 + box.x1 - 1) / 2, float(box.y0 + box.y1 - 1) / 2, 2 / float(box.x1 - box.x0),
           2 / float(box.y1 - box.y0), 0};
  const double dx = axes_.x0 - (levels_[0].width - 1) / 2.0, dy = axes_.y0 - (levels_[0].height - 1) / 2.0;
  to_box_ = from_box_ = MatrixXd::Identity(count, count);
  for (const int i : {0, 3}) {
    to_box_.block<3, 3>(i, i) << 1, dx, dy, 0, 1.0 / axes_.x_scale, 0, 0, 0, 1.0 / axes_.y_scale;
    from_box_.block<3, 3>(i, i) << 1, -dx * axes_.x_scale, -dy * axes_.y_scale, 0, axes_.x_scale, 0, 0, 0,
        axes_.y_scale;
  }
  const VectorXd rest = VectorXd::Zero(count);
  const MatrixXd uncentered = normal_matrix(rest, 0);
  full_weight_ = uncentered(0, 0);
  axes_.mean = full_weight_ > 0 ? float(uncentered(0, 1) / full_weight_) : 0;
  if (const std::optional<std::string> problem = prepare(rest)) throw ArgumentError(*problem);

  const Kernel sums = sums_kernel(pyramid_, motions_, false);
  const Kernel step =
      pyramid_.kernel(Macros().number("KS_BASIS", motions_.basis_count()), "global_step", {"global_step.cu"}, 256);
  const std::int64_t tiles = std::ranges::max(levels_, {}, &ks_level::tiles).tiles;
  const Array partials = empty({tiles, level_sums + 2 + count}, DType::Float32, device);
  plan_.record([&] {
    sums(teams(tiles, 1, device), partials, pyramid_.reference(), pyramid_.frame(), motions_.basis, level_table_, fit_,
         axes_);
    step(teams(1, 1, device), fit_, is_done_, partials, level_table_, solvers_, axes_, options.tolerance,
         options.max_iterations);
  });
}

ks_fit GlobalFit::fit_at(const VectorXd& motion, int level) const {
  ks_fit fit{.level = level};
  Eigen::Map<Eigen::VectorXf>(fit.p, motion.size()) = (to_box_ * motion).cast<float>();
  return fit;
}

MatrixXd GlobalFit::normal_matrix(const VectorXd& motion, int level) const {
  const Device device = pyramid_.device();
  const std::int64_t terms = motion.size() + 2, tiles = levels_[level].tiles;
  const ks_fit fit = fit_at(motion, level);
  device.queue().upload(fit_, &fit, sizeof fit);
  const Array partials = empty({terms, tiles, level_sums + terms}, DType::Float32, device);
  sums_kernel(pyramid_, motions_, true)(teams(tiles, terms, device), partials, pyramid_.reference(), pyramid_.frame(),
                                        motions_.basis, level_table_, fit_, axes_);
  const std::vector<float> sums = partials.to_vector<float>();
  MatrixXd normal = MatrixXd::Zero(terms, terms);
  for (std::int64_t row = 0; row < terms * tiles; ++row) {
    for (std::int64_t k = 0; k < terms; ++k)
      normal(k, row / tiles) += sums[row * (level_sums + terms) + level_sums + k];
  }
  return (normal + normal.transpose()) / 2;
}

// Returns what keeps the motion from being found, if anything does.
std::optional<std::string> GlobalFit::prepare(const VectorXd& motion) {
  MatrixXd span = to_box_ * motions_.span;
  span.colwise().normalize();
  MatrixXd terms = MatrixXd::Zero(span.rows() + 2, span.cols() + 2);
  terms.topLeftCorner<2, 2>().setIdentity();
  terms.bottomRightCorner(span.rows(), span.cols()) = span;
  std::vector<float> numbers;
  const auto append = [&](const MatrixXd& matrix) {
    numbers.insert(numbers.end(), matrix.data(), matrix.data() + matrix.size());
  };
  append((span * invert_normal(span.transpose() * span).inverse * span.transpose()).topLeftCorner(6, 6));
  std::optional<std::string> problem;
  for (int level = 0; level < std::ssize(levels_); ++level) {
    const MatrixXd whole = normal_matrix(motion, level);
    MatrixXd normal = terms.transpose() * whole * terms;
    // Slopes that are only rounding count as none.
    for (Eigen::Index k = 2; k < normal.rows(); ++k) {
      if (!(normal(k, k) > 1e-9 * (whole(2, 2) + whole(5, 5)))) normal(k, k) = 0;
    }
    const NormalInverse found = invert_normal(normal);
    append(terms * found.inverse * terms.transpose());
    if (level > 0) continue;
    prepared_weight_ = normal(0, 0);
    if (!(normal(1, 1) > 1e-11 * axes_.mean * axes_.mean * normal(0, 0)) || found.dependent.value_or(2) < 2) {
      problem = "the reference has no contrast in the region";
    } else if (found.dependent) {
      problem = fmt::format(
          "the region is too small or too plain to tell the field {} from no motion, or from the fields before it",
          motions_.names[*found.dependent - 2]);
    }
  }
  pyramid_.device().queue().upload(solvers_, numbers.data(), numbers.size() * sizeof(float));
  is_determined_ = !problem;
  return problem;
}

GlobalFit::Outcome GlobalFit::descend(const VectorXd& start, int level) {
  ks_fit fit = fit_at(start, level);
  pyramid_.device().queue().upload(fit_, &fit, sizeof fit);
  plan_.run_until(is_done_);
  fit_.download(&fit);
  const VectorXd motion = from_box_ * Eigen::Map<Eigen::VectorXf>(fit.p, start.size()).cast<double>();
  const double coverage = std::min(fit.weight / full_weight_, 1.0);
  const bool is_alike = fit.correlation >= min_correlation_;
  const Status status = !(coverage >= 0.25)   ? Status::Outside
                        : !is_alike           ? Status::LowCorrelation
                        : !is_determined_     ? Status::NoTexture
                        : fit.is_settled == 0 ? Status::NotConverged
                                              : Status::Converged;
  return {motions_.span * motions_.amounts_of(motion), status, fit.correlation, coverage, fit.steps};
}

GlobalFit::Outcome GlobalFit::attempt(const VectorXd& start, int level) {
  Outcome outcome = descend(start, level);
  // Matrices that count other pixels make steps of the wrong size, and may hide that a field has left the frame.
  for (int round = 0; round < 3 && outcome.status != Status::Outside && outcome.status != Status::LowCorrelation;
       ++round) {
    if (std::abs(outcome.coverage * full_weight_ - prepared_weight_) <= 0.02 * prepared_weight_) break;
    prepare(outcome.motion);
    const int steps = outcome.steps;
    outcome = descend(outcome.motion, 0);
    outcome.steps += steps;
  }
  return outcome;
}

// Nothing if the fields cannot make the shift that is found.
std::optional<VectorXd> GlobalFit::search(const VectorXd& start) const {
  const double x = (levels_[0].width - 1) / 2.0, y = (levels_[0].height - 1) / 2.0;
  const auto [dx, dy] = pyramid_.find_shift({start[0] - start[1] * x - start[2] * y, start[1], start[2],
                                             start[3] - start[4] * x - start[5] * y, start[4], start[5]},
                                            box_);
  VectorXd shifted = start;
  shifted[0] += (1 + start[1]) * dx + start[2] * dy, shifted[3] += start[4] * dx + (1 + start[5]) * dy;
  shifted = motions_.span * motions_.amounts_of(shifted);
  return (shifted - start).norm() < 0.5 ? std::nullopt : std::optional(shifted);
}

GlobalFit::Outcome GlobalFit::find(const VectorXd& start) {
  const int coarsest = static_cast<int>(levels_.size()) - 1;
  Outcome best = attempt(start, coarsest);
  int steps = best.steps;
  const auto retry = [&](const VectorXd& from, int level) {
    const Outcome outcome = attempt(from, level);
    steps += outcome.steps;
    if (outcome.status == Status::Converged || outcome.correlation > best.correlation) best = outcome;
  };
  // Coarse levels can be misled by lighting, or by a background that stands still.
  if (best.status != Status::Converged && coarsest > 0) retry(start, 0);
  if (const auto shifted = best.status != Status::Converged ? search(start) : std::nullopt) {
    prepare(*shifted);
    retry(*shifted, coarsest);
    if (best.status != Status::Converged && coarsest > 1) retry(*shifted, 1);
    if (best.status != Status::Converged) prepare(start);
  }
  best.steps = steps;
  return best;
}

}  // namespace kernsmith::imaging::detail

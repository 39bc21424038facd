#include <cmath>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/solvers/imaging/warp.hpp>
#include <mutex>

#include "base/errors.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/imaging/correlation/global_fit.hpp"
#include "solvers/imaging/correlation/support.hpp"

namespace kernsmith::imaging {
namespace detail {

struct CorrelatorState {
  MatchOptions options;
  /// In the reference as it was given, before any rebase.
  Array weights;
  Motions motions;
  Pyramid pyramid;
  /// Unset after a change of reference that failed.
  std::optional<GlobalFit> fit = {};
  /// The motion up to the last rebase, and from there to the last frame that converged.
  Eigen::VectorXd base = {}, since = {};
  bool has_converged = false;
  std::mutex mutex = {};

  void begin(const Array& followed, const Eigen::VectorXd& motion) {
    fit.reset();
    pyramid.take_as_reference(followed);
    fit.emplace(pyramid, motions, support_of(followed, pyramid.plane()).box, options);
    base = motion, since = Eigen::VectorXd::Zero(motion.size());
    has_converged = true;
  }

  Eigen::VectorXd whole_motion() const {
    Eigen::VectorXd motion = base + since;
    for (const int i : {0, 3})
      motion.segment<3>(i) += since[i + 1] * base.head<3>() + since[i + 2] * base.segment<3>(3);
    return motion;
  }

  Deflection affine_field(const Eigen::VectorXd& motion) const {
    const auto axis = [&](std::int64_t count) {
      return arange(count, DType::Float32, pyramid.device()) - double(count - 1) / 2;
    };
    const Array y = axis(pyramid.plane()[0]).reshape({-1, 1}), x = axis(pyramid.plane()[1]);
    return {motion[0] + motion[1] * x + motion[2] * y, motion[3] + motion[4] * x + motion[5] * y};
  }
};

}  // namespace detail

Correlator::Correlator(const Array& reference, const CorrelationOptions& options) {
  const MatchOptions& match = options.match;
  detail::check_match_options(match);
  const Shape plane = detail::plane_of(reference, "the reference");
  const Device device = reference.device();
  const Region inner{plane[1] / 20, plane[0] / 20, plane[1] - plane[1] / 20, plane[0] - plane[0] / 20};
  const Array weights =
      *detail::weights_of(match.region || match.mask ? match.region : inner, match.mask, plane, device);
  detail::Motions motions(options, plane, device);
  const int levels =
      match.levels.value_or(levels_for(detail::support_of(weights, plane), 12, 64.0 * double(motions.span.cols() + 2)));
  state_ = std::make_shared<detail::CorrelatorState>(match, weights, std::move(motions),
                                                     detail::Pyramid(plane, levels, match.order, device));
  set_reference(reference);
}

void Correlator::set_reference(const Array& reference) const {
  const std::scoped_lock lock(state_->mutex);
  state_->pyramid.load_reference(reference);
  state_->begin(state_->weights, Eigen::VectorXd::Zero(state_->motions.span.rows()));
}

Motion Correlator::correlate(const Array& frame) const {
  detail::CorrelatorState& state = *state_;
  const std::scoped_lock lock(state.mutex);
  if (!state.fit) fail<ArgumentError>("the last reference was refused; set another");
  state.pyramid.load(frame);
  state.has_converged = false;
  const detail::GlobalFit::Outcome outcome = state.fit->find(state.since);
  state.has_converged = outcome.status == Status::Converged;
  if (state.has_converged) state.since = outcome.motion;
  const Eigen::VectorXd p = state.whole_motion() * (state.has_converged ? 1 : NAN);
  const Eigen::VectorXd amounts = state.motions.amounts_of(p);
  return {outcome.status,
          p[0],
          p[3],
          p[1],
          p[2],
          p[4],
          p[5],
          {amounts.begin(), amounts.end()},
          outcome.correlation,
          outcome.coverage,
          outcome.steps};
}

void Correlator::rebase() const {
  detail::CorrelatorState& state = *state_;
  const std::scoped_lock lock(state.mutex);
  if (state.motions.basis_count() > 0)
    fail<ArgumentError>("motions of a basis cannot be joined across a rebase; set a new reference instead");
  if (!state.fit || !state.has_converged) fail<ArgumentError>("cannot rebase on a frame that did not converge");
  // Each pixel of that frame takes the weight of the place that it came from.
  const Eigen::VectorXd p = state.whole_motion();
  const double determinant = (1 + p[1]) * (1 + p[5]) - p[2] * p[4];
  Eigen::VectorXd back(6);
  back.head<3>() = (p[2] * p.tail<3>() - (1 + p[5]) * p.head<3>()) / determinant;
  back.tail<3>() = (p[4] * p.head<3>() - (1 + p[1]) * p.tail<3>()) / determinant;
  const Deflection origin = state.affine_field(back);
  state.begin(warp(state.weights, origin.dx, origin.dy, {.order = 1, .mode = Boundary::GridConstant}), p);
}

Deflection Correlator::displacement() const {
  const std::scoped_lock lock(state_->mutex);
  const Eigen::VectorXd p = state_->whole_motion() * (state_->has_converged ? 1 : NAN);
  const auto [u, v] = state_->affine_field(p);
  if (p.size() == 6) return {u, v};
  const Array amounts = solvers::upload_reals({p.begin() + 6, p.end()}, DType::Float32, device());
  const Array added = sum(amounts.reshape({-1, 1, 1, 1}) * state_->motions.basis, 0);
  return {u + added[0], v + added[1]};
}

Device Correlator::device() const { return state_->pyramid.device(); }

}  // namespace kernsmith::imaging

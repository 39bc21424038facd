#include "solvers/linalg/nmf/iteration.hpp"

#include <bit>
#include <chrono>
#include <cmath>
#include <kernsmith/kernsmith.hpp>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/launches.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/linalg/nmf/products.hpp"

namespace kernsmith::linalg::detail {
namespace {

constexpr std::int64_t ring_size = 1024;

class Iteration {
 public:
  Iteration(Array x, FactorPair factors, Rule rule, double total, double tolerance)
      : x_(std::move(x)), factors_(std::move(factors)), rule_(rule), total_(total), tolerance_(tolerance) {}

  void update_w() const {
    update(factors_.w, times_transpose(factors_.h, x_), h_gram_, is_semi() ? Rule::Solve : rule_);
  }

  void update_h() const {
    const Array w_gram = gram_of(factors_.w), cross = times_x(factors_.w, x_);
    update(factors_.h, cross, w_gram, rule_);
    h_gram_.assign(gram_of(factors_.h));
    estimate(cross, w_gram);
  }

  void estimate(const Array& cross, const Array& w_gram) const {
    small_kernel("ks_estimate")(solvers::teams(1, device_), estimate_, is_doubtful_,
                                sum(cross.astype(wide_) * factors_.h.astype(wide_)), w_gram, h_gram_, w_gram.size(),
                                total_, is_single() ? 1e-3 : 1e-9);
  }

  /// Notes the residual after `done + later` steps.
  void record(const Array& done, int later) const {
    updating_kernel("ks_squared_errors", rule_)({.grid = parts_.size() / block_, .block = block_}, parts_, x_,
                                                factors_.w, factors_.h, is_doubtful_, x_.shape()[0], x_.shape()[1],
                                                rank_, parts_.size());
    small_kernel("ks_record")(solvers::teams(1, device_), ring_, has_converged_, is_best_, int{is_semi()}, estimate_,
                              is_doubtful_, parts_, parts_.size(), done, later, ring_size, total_ > 0 ? total_ : 1,
                              tolerance_);
    if (!is_semi()) return;
    // Near an exact fit, the solve magnifies rounding errors beyond what a step gains.
    best_.w.assign(where(is_best_ != 0, factors_.w, best_.w));
    best_.h.assign(where(is_best_ != 0, factors_.h, best_.h));
  }

  const FactorPair& best() const { return best_; }
  const Array& ring() const { return ring_; }
  const Array& has_converged() const { return has_converged_; }

 private:
  bool is_semi() const { return rule_ == Rule::MultiplySigned; }
  bool stages() const { return rank_ <= 16 && takes_gpu_form(device_); }
  bool is_single() const { return x_.dtype() == DType::Float32; }

  Kernel updating_kernel(const char* name, Rule rule) const {
    solvers::KernelSource source("linalg", x_.dtype());
    source.type("wide", wide_).number("KS_RULE", static_cast<int>(rule)).number("KS_WIDTH", width_);
    const auto most = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(rank_)));
    source.number("KS_STAGES", int{stages()});
    source.number("KS_MOST_RANK", takes_gpu_form(device_) ? std::max<std::int64_t>(most, 16) : 512);
    return source.kernel(name, {"common/lanes.h", "nmf_updates.cu"}, device_);
  }

  Kernel small_kernel(const char* name) const {
    return solvers::KernelSource("linalg", wide_)
        .number("KS_TEAM", solvers::team_size(device_))
        .kernel(name, {"common/team.h", "nmf_small.cu"}, device_);
  }

  void update(const Array& factor, const Array& cross, const Array& gram, Rule rule) const {
    const Array lower = rule == Rule::Solve ? empty_like(gram) : gram;
    if (rule == Rule::Solve)
      small_kernel("ks_cholesky")(solvers::teams(1, device_), lower, gram, rank_, is_single() ? 1e-5 : 1e-12);
    const std::int64_t length = factor.shape()[1];
    updating_kernel("ks_update", rule)(
        {.threads = divide_up(length, width_), .block = takes_gpu_form(device_) ? 64 : 16}, factor, cross,
        x_.dtype() == wide_ || stages() ? gram : gram.astype(x_.dtype()), lower, length, rank_);
  }

  Array x_;
  FactorPair factors_;
  Rule rule_;
  double total_, tolerance_;
  Device device_ = x_.device();
  DType wide_ = solvers::widest_real(device_);
  std::int64_t rank_ = factors_.h.shape()[0], width_ = solvers::lane_count(x_.dtype(), device_);
  FactorPair best_ = is_semi() ? FactorPair{factors_.w.copy(), factors_.h.copy()} : factors_;
  Array is_best_ = ones({}, DType::Int32, device_);
  std::int64_t block_ = device_.info().is_gpu ? 128 : 1;
  Array h_gram_ = gram_of(factors_.h);
  Array estimate_ = zeros({}, wide_, device_), ring_ = zeros({ring_size}, wide_, device_);
  Array is_doubtful_ = ones({}, DType::Int32, device_), has_converged_ = zeros({}, DType::Int32, device_);
  Array parts_ =
      empty({std::int64_t{device_.info().compute_units} * (device_.info().is_gpu ? 512 : 1)}, wide_, device_);
};

}  // namespace

NmfResult iterate(const Array& x, const FactorPair& factors, Rule rule, double total, const NmfOptions& options) {
  const Iteration iteration(x, factors, rule, total, options.tolerance);
  if (rule == Rule::MultiplySigned && !options.w) iteration.update_w();
  const Plan plan(x.device(), {.name = "nmf", .unroll = 2});
  iteration.estimate(times_x(factors.w, x), gram_of(factors.w));
  iteration.record(plan.counter(), 0);
  plan.record([&] {
    iteration.update_w();
    iteration.update_h();
    iteration.record(plan.counter(), 1);
  });
  NmfResult result{iteration.best().w, iteration.best().h, {}};
  std::int64_t done = 0,
               batch = std::min<std::int64_t>(16, 1 + (std::int64_t{1} << 32) / (x.size() * factors.h.shape()[0]));
  do {
    const auto start = std::chrono::steady_clock::now();
    const std::int64_t some = std::min(batch, options.max_steps - done);
    if (options.tolerance > 0 && some > 0) {
      done += plan.run_until(iteration.has_converged(), some);
      result.converged = iteration.has_converged().item<int>() != 0;
    } else {
      plan.run(some), done += some;
    }
    const std::vector<double> ring = solvers::download_reals(iteration.ring());
    while (result.steps() < done) result.residuals.push_back(ring[result.residuals.size() % ring_size]);
    if (!std::isfinite(result.residuals.back()))
      fail<NonFiniteError>("nmf: within {} steps, the factors' product is beyond the range of {}", done,
                           name_of(x.dtype()));
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    batch = static_cast<std::int64_t>(std::clamp(0.05 * double(some) / seconds, 1.0, ring_size - 1.0));
    if (options.progress) options.progress(done, options.max_steps);
  } while (done < options.max_steps && !result.converged);
  return result;
}

}  // namespace kernsmith::linalg::detail

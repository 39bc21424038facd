#include <algorithm>
#include <cmath>
#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/linalg/spectral/householder.hpp"
#include "solvers/linalg/spectral/jacobi.hpp"
#include "solvers/linalg/spectral/symmetric.hpp"

namespace kernsmith::linalg {
namespace {

using detail::Problem;

// The matrices of a call as one stack, and its results back in the batch's shape.
class Batch {
 public:
  Batch(const char* operation, const Array& matrices, const JacobiOptions& options)
      : stack(solvers::as_reals(matrices, operation)),
        operation_(operation),
        shape_(matrices.shape()),
        options_(options) {
    if (shape_.size() < 2)
      fail<ArgumentError>("{}: the shape is {}; expected a matrix or a stack of them", operation, format_shape(shape_));
    if (options.max_sweeps < 1 || options.max_sweeps > 1000)
      fail<ArgumentError>("{}: max_sweeps is {}; expected 1 to 1000", operation, options.max_sweeps);
    n = shape_.back(), m = shape_[shape_.size() - 2];
    if (std::min(m, n) > 16384 || std::max(m, n) > INT32_MAX) {
      fail<ArgumentError>("{}: a matrix is {} x {}; its shorter side may be up to 16384, and its longer below 2^31",
                          operation, m, n);
    }
    shape_.resize(shape_.size() - 2);
    std::int64_t count = 1;
    for (const std::int64_t extent : shape_) count *= extent;
    stack = stack.reshape({count, m, n});
  }

  /// Throws if the options say so.
  void note_failures(const Array& converged, const Array& peaks) {
    good_ = converged;
    if (!options_.check) return;
    const std::vector<bool> good = good_->to_vector<bool>();
    const std::vector<double> sizes = solvers::download_reals(peaks);
    std::vector<std::string> causes;
    const auto failures = static_cast<std::size_t>(std::ranges::count(good, false));
    for (std::size_t i = 0; causes.size() < std::min<std::size_t>(failures, 5); ++i) {
      if (good[i]) continue;
      causes.push_back(name(static_cast<std::int64_t>(i)) +
                       (std::isfinite(sizes[i]) ? " did not converge in " + format_count(options_.max_sweeps, "sweep") +
                                                      ", the most that `max_sweeps` allows"
                                                : " has an entry that is not finite"));
    }
    if (failures > causes.size()) causes.push_back(fmt::format("{} more failed", failures - causes.size()));
    fail<ConvergenceError>("{}: {}", operation_, join(causes, "; "));
  }

  Array restore(const Array& result) const {
    Shape shape = shape_;
    shape.insert(shape.end(), result.shape().begin() + 1, result.shape().end());
    const bool masks = good_ && result.ndim() == 3;
    return (masks ? where(good_->reshape({-1, 1, 1}), result, NAN) : result).reshape(shape);
  }

  /// The results for matrices with no entries.
  Array nothing(Shape shape) const {
    shape.insert(shape.begin(), stack.shape()[0]);
    return restore(zeros(shape, stack.dtype(), stack.device()));
  }
  Array identities(std::int64_t order) const {
    return restore(broadcast_to(eye(order, stack.dtype(), stack.device()), {stack.shape()[0], order, order}).copy());
  }
  Array all_good() const { return ones(shape_, DType::Bool, stack.device()); }

  Array stack;
  std::int64_t m = 0, n = 0;

 private:
  std::string name(std::int64_t index) const {
    std::vector<std::string> place;
    for (auto extent = shape_.rbegin(); extent != shape_.rend(); index /= *extent++)
      place.insert(place.begin(), std::to_string(index % *extent));
    return place.empty() ? "the matrix" : "matrix [" + join(place, ", ") + "]";
  }

  const char* operation_;
  Shape shape_;
  JacobiOptions options_;
  std::optional<Array> good_;
};

SvdResult svd_of_nothing(const Batch& batch, bool full_matrices, bool vectors) {
  const std::int64_t k = std::min(batch.m, batch.n);
  SvdResult result{{}, batch.nothing({k}), {}, batch.all_good()};
  if (!vectors) return result;
  result.u = full_matrices ? batch.identities(batch.m) : batch.nothing({batch.m, k});
  result.vh = full_matrices ? batch.identities(batch.n) : batch.nothing({k, batch.n});
  return result;
}

}  // namespace

EighResult eigh(const Array& matrices, const JacobiOptions& options) {
  Batch batch("eigh", matrices, options);
  if (batch.m != batch.n)
    fail<ArgumentError>("eigh: the shape is {}; expected square matrices", format_shape(matrices.shape()));
  if (matrices.size() == 0) {
    return {batch.nothing({batch.n}), options.vectors ? std::optional(batch.identities(batch.n)) : std::nullopt,
            batch.all_good()};
  }
  const detail::Diagonalization outcome = detail::diagonalize(batch.stack, options);
  if (outcome.has_failure) batch.note_failures(outcome.converged, outcome.peaks);
  EighResult result{batch.restore(outcome.values), {}, batch.restore(outcome.converged)};
  if (outcome.vectors) result.eigenvectors = batch.restore(*outcome.vectors);
  return result;
}

SvdResult svd(const Array& matrices, bool full_matrices, const JacobiOptions& options) {
  Batch batch("svd", matrices, options);
  if (matrices.size() == 0) return svd_of_nothing(batch, full_matrices, options.vectors);
  const bool is_wide = batch.m < batch.n;
  const Array tall = is_wide ? swapaxes(batch.stack, 1, 2) : batch.stack;
  const std::int64_t m = tall.shape()[1], n = tall.shape()[2];
  const double full_bytes = double(tall.shape()[0]) * double(m) * double(m) * double(size_of(tall.dtype()));
  if (full_matrices && options.vectors && m > n && full_bytes > double(tall.device().info().max_allocation)) {
    fail<OutOfMemoryError>("svd: with full_matrices, {} is {} x {}, which does not fit on {}; turn that off",
                           is_wide ? "vh" : "u", m, m, tall.device().id());
  }
  const Array peaks = peaks_of(batch.stack, Problem::Singular);
  std::optional<detail::Householder> qr;
  if (m > std::max<std::int64_t>(2 * n, 32)) qr.emplace(tall, peaks, true);
  const detail::Unpacking outcome = rotate(qr ? qr->r() : tall, peaks, !qr, Problem::Singular, options);
  if (outcome.has_failure) batch.note_failures(outcome.converged, peaks);
  SvdResult result{{}, batch.restore(outcome.values), {}, batch.restore(outcome.converged)};
  if (!options.vectors) return result;
  Array left = outcome.columns();
  if (outcome.has_null) left = detail::complete_basis(left, n);
  if (qr) left = qr->times(left);
  if (full_matrices && m > n) left = detail::complete_basis(left, m);
  const Array right = outcome.vectors();
  result.u = batch.restore(is_wide ? right : left);
  result.vh = batch.restore(ascontiguousarray(swapaxes(is_wide ? left : right, 1, 2)));
  return result;
}

}  // namespace kernsmith::linalg

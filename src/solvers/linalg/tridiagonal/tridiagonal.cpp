#include <algorithm>
#include <cfloat>
#include <cmath>
#include <kernsmith/plan.hpp>
#include <kernsmith/shapes.hpp>
#include <kernsmith/solvers/linalg/tridiagonal.hpp>
#include <map>
#include <mutex>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/linalg/tridiagonal/sweeper.hpp"

namespace kernsmith::linalg {

struct detail::TridiagonalState {
  Factors factors;
  std::mutex mutex;
  std::map<std::tuple<std::string, DType, bool>, std::shared_ptr<Sweeper>> sweepers;
};

namespace {

constexpr std::int64_t most_rows = std::int64_t{1} << 28;

void check_order(std::int64_t n) {
  if (n < 1 || n > most_rows) fail<ArgumentError>("Tridiagonal: the order is {}; expected 1 to {}", n, most_rows);
}

std::shared_ptr<detail::TridiagonalState> factored(std::vector<double> lower, std::vector<double> diagonal,
                                                   std::vector<double> upper) {
  auto state = std::make_shared<detail::TridiagonalState>();
  state->factors = detail::factor_diagonals(std::move(lower), std::move(diagonal), std::move(upper));
  return state;
}

std::shared_ptr<detail::Sweeper> sweeper_of(detail::TridiagonalState& state, DType dtype, const Device& device) {
  const bool is_gpu = takes_gpu_form(device);
  const std::tuple key(device.id(), dtype, is_gpu);
  if (const std::scoped_lock lock(state.mutex); state.sweepers.contains(key)) return state.sweepers.at(key);
  const detail::Factors& factors = state.factors;
  if (dtype == DType::Float32 &&
      std::ranges::any_of(factors.scale, [](double each) { return std::abs(each) < FLT_MIN; }))
    throw ArgumentError("Tridiagonal: a pivot is beyond the range of float32");
  if (factors.growth > (dtype == DType::Float32 ? 1e3 : 1e5)) {
    warn(fmt::format("Tridiagonal: without exchanging rows, row {} magnifies rounding errors in {} {:.0e} times",
                     factors.worst_row, name_of(dtype), factors.growth));
  }
  auto sweeper =
      std::make_shared<detail::Sweeper>((is_gpu ? detail::tile_sweeper : detail::line_sweeper)(factors, dtype, device));
  // Tables that are made for a plan are that plan's.
  if (const std::scoped_lock lock(state.mutex); !Plan::is_recording()) state.sweepers.emplace(key, sweeper);
  return sweeper;
}

int checked_axis(const Array& rhs, int axis, std::int64_t n) {
  if (axis < -rhs.ndim() || axis >= rhs.ndim())
    fail<ArgumentError>("Tridiagonal: the shape {} has no axis {}", format_shape(rhs.shape()), axis);
  const int which = axis < 0 ? axis + rhs.ndim() : axis;
  if (rhs.shape()[which] != n) {
    fail<ArgumentError>("Tridiagonal: the matrix has order {}, and axis {} of the shape {} has {}", n, axis,
                        format_shape(rhs.shape()), rhs.shape()[which]);
  }
  return which;
}

// A contiguous array as reals, of shape (outer, n, inner).
Array as_lines(const View& view, int axis) {
  const DType type = view.dtype();
  const DType real = type == DType::Complex64 ? DType::Float32 : type == DType::Complex128 ? DType::Float64 : type;
  const auto size = static_cast<std::int64_t>(size_of(real));
  std::int64_t inner = is_complex(type) ? 2 : 1;
  for (int each = axis + 1; each < view.ndim(); ++each) inner *= view.shape()[each];
  const std::int64_t n = view.shape()[axis];
  return View(view.buffer(), real, {view.nbytes() / (n * inner * size), n, inner},
              {n * inner * size, inner * size, size}, view.offset());
}

void sweep(detail::TridiagonalState& state, const Array& from, const Array& to, int axis) {
  if (from.size() == 0) return;
  const Array lines = as_lines(from, axis);
  (*sweeper_of(state, lines.dtype(), lines.device()))(lines, as_lines(to, axis));
}

}  // namespace

Tridiagonal::Tridiagonal(std::int64_t n, const std::vector<double>& coefficients, bool periodic) {
  check_order(n);
  const bool has_ends = coefficients.size() == 7;
  if (!has_ends && coefficients.size() != 3) {
    fail<ArgumentError>("Tridiagonal: got {}; expected (b1, c1, a, b, c, an, bn) or (a, b, c)",
                        format_count(coefficients.size(), "coefficient"));
  }
  const double* row = &coefficients[has_ends ? 2 : 0];
  std::vector<double> lower(n, row[0]), diagonal(n, row[1]), upper(n, row[2]);
  if (has_ends && n > 1)
    upper.front() = coefficients[1], lower.back() = coefficients[5], diagonal.back() = coefficients[6];
  if (has_ends) diagonal.front() = coefficients[0];
  if (!periodic) lower.front() = upper.back() = 0;
  state_ = factored(std::move(lower), std::move(diagonal), std::move(upper));
}

Tridiagonal Tridiagonal::from_diagonals(std::vector<double> lower, std::vector<double> diagonal,
                                        std::vector<double> upper, bool periodic) {
  check_order(std::ssize(diagonal));
  const std::size_t expected = diagonal.size() - (periodic ? 0 : 1);
  if (lower.size() != expected || upper.size() != expected) {
    fail<ArgumentError>("Tridiagonal: beside a diagonal of {}, lower has {} and upper {}; expected {} in each{}",
                        diagonal.size(), lower.size(), upper.size(), expected,
                        periodic ? ", with the corners of a periodic matrix" : "");
  }
  if (!periodic) lower.insert(lower.begin(), 0), upper.push_back(0);
  return Tridiagonal(factored(std::move(lower), std::move(diagonal), std::move(upper)));
}

Array Tridiagonal::solve(const Array& rhs, int axis) const {
  axis = checked_axis(rhs, axis, size());
  const Array from = ascontiguousarray(is_complex(rhs.dtype()) ? rhs : solvers::as_reals(rhs, "Tridiagonal"));
  Array to = empty_like(from);
  sweep(*state_, from, to, axis);
  return to;
}

void Tridiagonal::solve_in_place(const Array& rhs, int axis) const {
  axis = checked_axis(rhs, axis, size());
  if (!is_complex(rhs.dtype()) && rhs.dtype() != DType::Float32 && rhs.dtype() != DType::Float64)
    fail<ArgumentError>("Tridiagonal: an array of {} cannot hold the solution in place", name_of(rhs.dtype()));
  if (rhs.view().is_read_only())
    throw ArgumentError("Tridiagonal: a read-only array cannot hold the solution in place");
  if (rhs.view().is_contiguous()) return sweep(*state_, rhs, rhs, axis);
  rhs.assign(solve(rhs, axis));
}

std::int64_t Tridiagonal::size() const { return std::ssize(state_->factors.scale); }

}  // namespace kernsmith::linalg

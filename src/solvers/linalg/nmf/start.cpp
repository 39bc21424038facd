#include "solvers/linalg/nmf/start.hpp"

#include <algorithm>
#include <cmath>
#include <kernsmith/kernsmith.hpp>
#include <kernsmith/solvers/linalg/spectral.hpp>

#include "solvers/linalg/spectral/householder.hpp"

namespace kernsmith::linalg::detail {
namespace {

// The leading singular vectors in rows, and their values in a column.
struct Leading {
  Array left, values, right;
};

// By subspace iteration from a random start, unless that subspace would be nearly all.
Leading leading_singular(const Array& x, std::int64_t count, std::uint64_t seed) {
  const std::int64_t width = count + 10;
  std::optional<Array> basis;
  if (2 * width < std::ranges::min(x.shape())) {
    basis = orthonormal_basis(matmul(x, Random(seed, x.device()).normal({x.shape()[1], width}, x.dtype())));
    for (int pass = 0; pass < 3; ++pass)
      basis = orthonormal_basis(matmul(x, orthonormal_basis(matmul(x.transpose(), *basis))));
  }
  const SvdResult parts = svd(basis ? matmul(basis->transpose(), x) : x, false);
  const Array left = parts.u->slice(1, 0, count);
  return {(basis ? matmul(*basis, left) : left).transpose().copy(), expand_dims(parts.s.slice(0, 0, count), 1),
          parts.vh->slice(0, 0, count)};
}

Array row_lengths(const Array& rows) { return sqrt(sum(square(rows), 1, true)); }

// Boutsidis and Gallopoulos: of each pair of singular vectors, the positive or the negative parts, whichever weigh
// more.
FactorPair nndsvd(const Array& x, std::int64_t rank, std::uint64_t seed) {
  const auto [left, values, right] = leading_singular(x, rank, seed);
  const auto weight = [](const Array& u, const Array& v) {
    return row_lengths(maximum(u, 0)) * row_lengths(maximum(v, 0));
  };
  const Array positive = weight(left, right), negative = weight(-left, -right);
  const Array size = sqrt(values * maximum(positive, negative)).evaluate();
  const auto part = [&](const Array& vectors) {
    const Array kept = maximum(where(positive >= negative, vectors, -vectors), 0).evaluate();
    return where(kept > 0, kept * size / row_lengths(kept), 0).evaluate();
  };
  return {part(left), part(right)};
}

bool starts_from_svd(const Array& x, std::int64_t rank, const NmfOptions& options) {
  return options.start == NmfStart::Svd && rank <= std::ranges::min(x.shape());
}

}  // namespace

FactorPair nonnegative_start(const Array& x, std::int64_t rank, double typical, const NmfOptions& options) {
  const double size = std::sqrt(typical / double(rank));
  if (!starts_from_svd(x, rank, options)) {
    Random random(options.seed, x.device());
    const auto draw = [&](std::int64_t length) {
      return (size * abs(random.normal({rank, length}, x.dtype()))).copy();
    };
    return {draw(x.shape()[0]), draw(x.shape()[1])};
  }
  FactorPair start = nndsvd(x, rank, options.seed);
  // A product never leaves zero.
  if (options.method == NmfMethod::Multiplicative) {
    for (const Array* factor : {&start.w, &start.h}) factor->assign(maximum(*factor, size / 20));
  }
  return start;
}

Array semi_start(const Array& x, std::int64_t rank, const NmfOptions& options) {
  const std::int64_t m = x.shape()[1];
  if (!starts_from_svd(x, rank, options))
    return (Random(options.seed, x.device()).uniform({rank, m}, x.dtype()) + 0.2).copy();
  // Both ways are Gillis and Kumar's. If the singular vectors span a positive one, that lifts them all above zero.
  const Array all = leading_singular(x, rank, options.seed).right, sums = sum(all, 1, true);
  const Array positive = sum(all * sums, 0, true);
  if (min(positive).item<double>() > 0.01 * max(abs(positive)).item<double>()) {
    const Array vectors = where(sums < 0, -all, all).evaluate();
    return (vectors + (maximum(max(-vectors / positive, 1, true), 0) + 0.1 / std::sqrt(double(m))) * positive).copy();
  }
  if (rank == 1) return ones({1, m}, x.dtype(), x.device());
  // Otherwise the last component does that for the others.
  const Array vectors = all.slice(0, 0, -1);
  const Array lift = maximum(max(-vectors, 0, true), 0) + 0.1 / std::sqrt(double(m));
  return concatenate({vectors + lift, lift});
}

}  // namespace kernsmith::linalg::detail

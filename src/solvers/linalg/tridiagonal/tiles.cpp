#include <bit>
#include <cfloat>
#include <cmath>

#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/launches.hpp"
#include "solvers/linalg/tridiagonal/sweeper.hpp"

namespace kernsmith::linalg::detail {
namespace {

// What kernels/tridiagonal_tiles.cu reads.
struct Tiling {
  int run, segments, pack;
  std::vector<double> tables = {}, links = {};
  /// Which of the tables each tile has. Inside a near-Toeplitz matrix, all have the same.
  std::vector<int> kinds = {};
  /// The most of a carry that passes through a segment.
  double passes = 0;

  int tile() const { return run * segments; }
};

void add_tile(Tiling& tiling, const Factors& factors, std::size_t first) {
  enum { Scale, Forward, ForwardReach, Backward, BackwardReach, Correction, Tables };
  std::vector<double> table(std::size_t{Tables} * tiling.tile());
  const auto entry = [&](int which, int i) -> double& {
    const int row = (which * tiling.run + i % tiling.run) / tiling.pack;
    return table[(row * tiling.segments + i / tiling.run) * tiling.pack + i % tiling.pack];
  };
  const int length = static_cast<int>(std::min<std::size_t>(tiling.tile(), factors.scale.size() - first));
  double passes_y = 1, passes_x = 1, turns_back = 0;
  for (int i = 0; i < length; ++i) {
    entry(Scale, i) = factors.scale[first + i];
    entry(Forward, i) = factors.forward[first + i];
    entry(Backward, i) = factors.backward[first + i];
    entry(ForwardReach, i) = entry(Forward, i) * (i % tiling.run == 0 ? 1 : entry(ForwardReach, i - 1));
    if (!factors.correction.empty()) entry(Correction, i) = factors.correction[first + i];
    passes_y *= entry(Forward, i), turns_back += passes_x * passes_y, passes_x *= entry(Backward, i);
  }
  for (int i = length - 1; i >= 0; --i)
    entry(BackwardReach, i) = entry(Backward, i) * ((i + 1) % tiling.run == 0 ? 1 : entry(BackwardReach, i + 1));
  for (int i = 0; i < length; i += tiling.run) {
    tiling.passes =
        std::max({tiling.passes, std::abs(entry(ForwardReach, i + tiling.run - 1)), std::abs(entry(BackwardReach, i))});
  }
  tiling.links.insert(tiling.links.end(), {passes_y, passes_x, turns_back});
  if (first == 0 || !std::equal(table.rbegin(), table.rend(), tiling.tables.rbegin()))
    tiling.tables.insert(tiling.tables.end(), table.begin(), table.end());
  tiling.kinds.push_back(static_cast<int>(tiling.tables.size() / table.size()) - 1);
}

Tiling cut_into_tiles(const Factors& factors, DType dtype) {
  const std::size_t n = factors.scale.size();
  const auto span = static_cast<int>(std::bit_ceil(n)), size = static_cast<int>(size_of(dtype));
  const int pack = 16 / size, run = std::clamp(span, pack, 16);
  Tiling tiling{run, std::clamp(span / run, 1, 32), pack};
  for (std::size_t first = 0; first < n; first += tiling.tile()) add_tile(tiling, factors, first);
  return tiling;
}

// After how many segments a carry is far below rounding; more than a tile has if it never is.
int reach_of(const Tiling& tiling, DType dtype) {
  const double negligible = (dtype == DType::Float32 ? FLT_EPSILON : DBL_EPSILON) / 64;
  int reach = 1;
  while (reach <= tiling.segments && std::pow(tiling.passes, reach) > negligible) ++reach;
  return reach;
}

}  // namespace

Sweeper tile_sweeper(const Factors& factors, DType dtype, const Device& device) {
  const Tiling tiling = cut_into_tiles(factors, dtype);
  const Array tables = upload_coefficients(tiling.tables, dtype, device);
  const Array links = upload_coefficients(tiling.links, dtype, device);
  const Array kinds = asarray(tiling.kinds, device);
  const int reach = reach_of(tiling, dtype), run = tiling.run, segments = tiling.segments;
  const bool is_periodic = !factors.correction.empty();
  return [=, weight = factors.last_weight](const Array& from, const Array& to) {
    const std::int64_t n = from.shape()[1], inner = from.shape()[2], lines = from.size() / n, tiles = kinds.size();
    const int size = static_cast<int>(size_of(dtype)), line_of_cache = 128 / size;
    // Across the lines, a block reads at least 64 bytes. Along them, what it stages must fit in shared memory.
    const int threads = inner > 1                             ? std::max(segments * 64 / size, 256)
                        : device.info().max_shared < 48 << 10 ? 128
                                                              : 256;
    const int across = std::min(threads, solvers::most_block_threads(device)) / segments;
    solvers::KernelSource source("linalg", dtype);
    source.number("KS_RUN", run).number("KS_SEGMENTS", segments).number("KS_LINES", across);
    // A warp that spans several segments needs them in different banks.
    const bool skews = across < line_of_cache;
    source.number("KS_SKEW", int{skews}).number("KS_PITCH", run * segments + (skews ? 32 + line_of_cache / across : 1));
    // With more threads on a multiprocessor, their segments would not fit its registers.
    source.number("KS_BLOCKS", 4096 / size / (across * segments));
    source.number("KS_ALONG", int{inner == 1}).number("KS_PERIODIC", int{is_periodic});
    const auto kernel = [&](const char* name) {
      return source.kernel(name, {"packs.h", "tridiagonal_tiles.cu"}, device);
    };
    const bool has_ends = tiles > 1 || is_periodic;
    const Array ends = has_ends ? empty({tiles, lines}, dtype, device) : links;
    const Array starts = has_ends ? empty_like(ends) : links;
    if (has_ends)
      kernel("ks_tile_ends")({.threads = 2 * ends.size(), .block = 64}, ends, starts, from, tables, kinds, lines, n,
                             inner, reach);
    // A short last tile passes on what enters it, which only the corners need.
    if (tiles > 1 && (reach > segments || (is_periodic && n % (run * segments) != 0)))
      kernel("ks_link_tiles")({.threads = lines}, ends, starts, links, lines, tiles);
    kernel("ks_sweep_tiles")({.grid = tiles * divide_up(lines, across), .block = across * segments}, to, from, tables,
                             kinds, links, ends, starts, lines, n, inner, reach, weight);
  };
}

}  // namespace kernsmith::linalg::detail

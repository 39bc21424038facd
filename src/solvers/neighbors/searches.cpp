#include <kernsmith/math.hpp>
#include <kernsmith/plan.hpp>
#include <kernsmith/reductions.hpp>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"
#include "solvers/neighbors/kernels.hpp"
#include "solvers/neighbors/pairing.hpp"

namespace kernsmith::neighbors {
namespace {

using detail::built_in;
using detail::Pairing;

void count_into(const Array& counts, const Pairing& pairing) {
  const detail::Rules& rules = pairing.sources.rules;
  pairing.launch(built_in("counts", pairing.walk_values(Pairing::Use::Counts), rules.dtype, rules.device), {counts},
                 pairing.leaves_in_block());
}

Array find_offsets(const Pairing& pairing) {
  const Device& device = pairing.sources.rules.device;
  const Array counts = empty({pairing.queries.count + 1}, DType::Int32, device);
  device.queue().fill(counts.slice(0, 0, 1), 0);
  count_into(counts.slice(0, 1, {}), pairing);
  return cumsum(counts);
}

Array last_of(const Array& offsets) { return offsets.slice(0, -1, {}).reshape({}); }

void sort_rows(const Lists& lists) {
  constexpr std::int64_t rows_in_block = 8;
  constexpr std::int64_t rows_in_launch = 1 << 22;
  const Device device = lists.offsets.device();
  const Values values{{"block_size", takes_gpu_form(device) ? 32 : 1}, {"KS_ROWS", rows_in_block}};
  const FamilyKernel kernel = built_in("sort_rows", values, DType::Float32, device);
  const std::int64_t rows = lists.offsets.size() - 1;
  for (std::int64_t first = 0; first < rows; first += rows_in_launch) {
    const std::int64_t blocks = (std::min(rows - first, rows_in_launch) + rows_in_block - 1) / rows_in_block;
    kernel(Geometry{.grid = blocks}, lists.offsets, lists.indices, first, rows);
  }
}

void fill_lists(const Lists& lists, const Pairing& pairing, bool sorted) {
  if (lists.indices.size() == 0) return;
  const detail::Rules& rules = pairing.sources.rules;
  pairing.launch(built_in("lists", pairing.walk_values(Pairing::Use::Lists), rules.dtype, rules.device),
                 {lists.offsets, lists.indices}, pairing.leaves_in_block());
  if (sorted) sort_rows(lists);
}

// Throws before it allocates if that is sure to fail, and says what the memory was for.
Array allocate_for_pairs(std::int64_t pairs, const Shape& shape, DType dtype, std::uint64_t bytes_each,
                         const Device& device) {
  const std::uint64_t bytes = std::min<std::uint64_t>(pairs, UINT64_MAX / bytes_each) * bytes_each;
  const std::uint64_t array_bytes = bytes / bytes_each * size_of(dtype);
  const DeviceInfo& info = device.info();
  // Asking what is free takes as long as a small search.
  if (array_bytes <= info.max_allocation && (bytes < info.memory / 32 || bytes <= device.free_memory())) {
    try {
      return empty(shape, dtype, device);
    } catch (const OutOfMemoryError&) {  // NOLINT(bugprone-empty-catch): the message below says more.
    }
  }
  fail<OutOfMemoryError>(
      "the lists would have {} pairs and need {}, and {} has room for {}; counts and pair sums store no pairs", pairs,
      format_bytes(bytes), device.id(), format_bytes(std::min(device.free_memory(), info.max_allocation)));
}

void check_room(const Array& array, std::string_view name, DType dtype, const Device& device) {
  const View& view = array.view();
  if (view.dtype() != dtype || view.ndim() != 1 || !view.is_contiguous() || view.device() != device)
    fail<ArgumentError>("the {} are {} of the shape {} on {}; expected a contiguous row of {} on {}", name,
                        name_of(view.dtype()), format_shape(view.shape()), view.device().id(), name_of(dtype),
                        device.id());
}

}  // namespace

Array Index::count(const Queries& queries) const {
  const Pairing pairing(*this, queries);
  Array counts = empty({pairing.queries.count}, DType::Int32, device());
  count_into(counts, pairing);
  return counts;
}

Lists Index::search(const Queries& queries, bool sorted) const {
  if (Plan::is_recording())
    fail<ArgumentError>("a plan cannot make lists, whose size is not known; give the search lists to fill");
  const Pairing pairing(*this, queries);
  const Array offsets = find_offsets(pairing);
  const auto pairs = last_of(offsets).item<std::int64_t>();
  Lists lists{offsets, allocate_for_pairs(pairs, {pairs}, DType::Int32, 4, device())};
  fill_lists(lists, pairing, sorted);
  return lists;
}

void Index::search_into(const Lists& lists, const Queries& queries, bool sorted) const {
  const Pairing pairing(*this, queries);
  check_room(lists.offsets, "offsets", DType::Int64, device());
  check_room(lists.indices, "indices", DType::Int32, device());
  if (lists.offsets.size() != pairing.queries.count + 1)
    fail<ArgumentError>("there are {} offsets; expected one more than the {} queries", lists.offsets.size(),
                        pairing.queries.count);
  const std::int64_t room = lists.indices.size();
  const auto describe = [room](std::int64_t pairs) {
    return fmt::format("the lists have {} pairs, and their indices have room for {}", pairs, room);
  };
  const Array offsets = find_offsets(pairing);
  const Array pairs = last_of(offsets);
  if (Plan::is_recording()) {
    const Array alarm = Plan::alarm(describe);
    alarm.assign(maximum(alarm, where(pairs > room, pairs, 0)));
  } else if (const auto needed = pairs.item<std::int64_t>(); needed > room) {
    throw ArgumentError(describe(needed));
  }
  lists.offsets.assign(minimum(offsets, room));
  fill_lists(lists, pairing, sorted);
}

Nearest Index::nearest(std::int64_t k, const Queries& queries) const {
  const Pairing pairing(*this, queries);
  const detail::Tree& tree = pairing.sources;
  const std::int64_t rows = pairing.queries.count;
  if (k < 1 || (k > tree.count && (rows > 0 || k > INT32_MAX)))
    fail<ArgumentError>("k is {}; it must lie between 1 and the number of particles, {}", k, tree.count);
  const bool is_gpu = takes_gpu_form(device());
  const int heap = k > 64 ? 0 : k > 32 || !is_gpu ? 64 : k > 16 ? 32 : 16;
  const DType wide = device().info().has_float64 ? DType::Float64 : DType::Float32;
  const std::size_t bytes_each = 4 + size_of(dtype()) + (heap == 0 ? size_of(wide) : 0);
  Nearest nearest{allocate_for_pairs(rows * k, {rows, k}, dtype(), bytes_each, device()),
                  empty({rows, k}, DType::Int32, device())};
  if (rows == 0) return nearest;

  const Array lowest = empty({tree.nodes.shape()[0], 32}, DType::Int32, device());
  const FamilyKernel find_lowest = built_in("lowest", {}, DType::Float32, device());
  for (const detail::Tree::Level& level : tree.levels)
    find_lowest(Geometry{.threads = level.nodes * 32}, tree.order, lowest, level.from, level.below, level.to);

  const int leaves = is_gpu && heap <= 16 ? 2 : 1;
  Values values = pairing.space_values();
  values.insert(
      {{"KS_HEAP", heap}, {"KS_HEAP_STEP", is_gpu && heap > 0 ? 32 * leaves : 1}, {"block_size", 32 * leaves}});
  const Array spare = empty({heap == 0 ? rows * k : 1}, wide, device());
  pairing.launch(built_in("nearest", values, dtype(), device()), {k, lowest, spare, nearest.distances, nearest.indices},
                 leaves);
  return nearest;
}

}  // namespace kernsmith::neighbors

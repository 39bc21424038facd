#include <algorithm>
#include <bit>
#include <kernsmith/ragged.hpp>

#include "array/device_code.hpp"
#include "array/kernels/ragged_task.h"
#include "array/launcher.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/plan/recording.hpp"

namespace kernsmith {

struct detail::GemvState {
  Array y, a, x;
  Array tasks, terms;
  std::int64_t task_count;
  Program program;
  Launcher::Grid grid;
};

namespace {

// See the kernels.
constexpr int gpu_rows = 4;
constexpr int gpu_depth = 4;
constexpr int gpu_threads = 64;
constexpr int cpu_rows = 64;
constexpr int cpu_bundle = 32;

constexpr std::int64_t longest_side = 1 << 30;

// The bytes of an item, and which it is.
struct Stretch {
  std::int64_t begin, end;
  char name;
  std::int64_t item;
};

void check_operands(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x) {
  const DType dtype = y.data().dtype();
  for (const RaggedArray* other : {&a, &x}) {
    detail::check_same_device("ragged gemv", y.data().device(), other->data().device());
    if (other->data().dtype() != dtype || (dtype != DType::Float32 && dtype != DType::Float64)) {
      fail<ArgumentError>("ragged gemv: expected all float32 or all float64, and y is {}, a {} and x {}",
                          name_of(dtype), name_of(a.data().dtype()), name_of(x.data().dtype()));
    }
  }
  detail::check_support(dtype, y.data().device());
  if (y.data().view().is_read_only()) fail<ArgumentError>("ragged gemv: y is read-only");
}

void check_terms(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x, const std::vector<GemvTerm>& terms) {
  if (terms.size() > INT32_MAX) fail<ArgumentError>("ragged gemv: there can be at most 2^31 - 1 terms");
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const auto shape_of = [&](char name, const RaggedArray& array, std::int64_t item) -> const Shape& {
      if (item < 0 || item >= array.size())
        fail<ArgumentError>("ragged gemv: term {} names {}[{}], and there are {} items", i, name, item, array.size());
      return array.shapes()[item];
    };
    const Shape& out = shape_of('y', y, terms[i].y);
    const Shape& matrix = shape_of('a', a, terms[i].a);
    const Shape& vector = shape_of('x', x, terms[i].x);
    if (matrix.size() != 2 || matrix[0] != detail::element_count(out) || matrix[1] != detail::element_count(vector)) {
      fail<ArgumentError>("ragged gemv: in term {}, the shapes do not fit y[{}] {} = a[{}] {} @ x[{}] {}", i,
                          terms[i].y, format_shape(out), terms[i].a, format_shape(matrix), terms[i].x,
                          format_shape(vector));
    }
    if (std::max(matrix[0], matrix[1]) > longest_side)
      fail<ArgumentError>("ragged gemv: a side of a[{}] is over 2^30", terms[i].a);
  }
}

// The outputs are written in any order, so none may touch what another reads or writes.
void check_overlaps(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x,
                    const std::vector<GemvTerm>& terms) {
  std::vector<Stretch> stretches;
  const auto add = [&](char name, const RaggedArray& array, std::int64_t item) {
    const View& data = array.data().view();
    const auto size = static_cast<std::int64_t>(size_of(data.dtype()));
    const std::int64_t begin = data.offset() + size * array.starts()[item];
    const std::int64_t bytes = size * detail::element_count(array.shapes()[item]);
    if (bytes > 0 && state_of(data.buffer()).memory == state_of(y.data().view().buffer()).memory)
      stretches.push_back({begin, begin + bytes, name, item});
  };
  for (std::int64_t item = 0; item < y.size(); ++item) add('y', y, item);
  for (const GemvTerm& term : terms) add('a', a, term.a), add('x', x, term.x);
  std::sort(stretches.begin(), stretches.end(), [](const Stretch& p, const Stretch& q) { return p.begin < q.begin; });
  std::array<Stretch, 2> furthest{};  // Among those read, and those written.
  for (const Stretch& stretch : stretches) {
    const bool written = stretch.name == 'y';
    for (const Stretch& earlier : {furthest[1], furthest[written ? 0 : 1]}) {
      if (earlier.end > stretch.begin)
        fail<ArgumentError>("ragged gemv: {}[{}] overlaps {}[{}]", earlier.name, earlier.item, stretch.name,
                            stretch.item);
    }
    if (stretch.end > furthest[written].end) furthest[written] = stretch;
  }
}

// The spread at which the threads of a task need the fewest rounds of loads, and of those the widest.
int best_spread(std::int64_t rows, std::span<const ks_term> terms) {
  int best = 0;
  std::int64_t least = INT64_MAX;
  for (int spread = 0; spread <= 5; ++spread) {
    std::int64_t rounds = 1;
    std::int64_t widest = 0;
    for (const ks_term& term : terms) {
      rounds += 2 * divide_up(term.columns, gpu_depth << spread);
      widest = std::max<std::int64_t>(widest, term.columns);
    }
    // With few threads along a long row, each load would use a small part of what it fetches.
    if (spread < 3 && widest > gpu_depth << spread) continue;
    rounds *= divide_up(rows, gpu_rows * (32 >> spread));
    if (rounds <= least) least = rounds, best = spread;
  }
  return best;
}

struct Tables {
  std::vector<ks_task> tasks;
  std::vector<ks_term> terms;
  Work work;
};

Tables make_tables(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x, std::vector<GemvTerm> terms,
                   bool for_gpu) {
  std::stable_sort(terms.begin(), terms.end(), [](const GemvTerm& p, const GemvTerm& q) { return p.y < q.y; });
  Tables tables;
  std::vector<std::pair<std::int64_t, ks_task>> by_length;
  double elements = 0;
  auto next = terms.begin();
  for (std::int64_t item = 0; item < y.size(); ++item) {
    const std::int64_t rows = detail::element_count(y.shapes()[item]);
    if (rows > longest_side) fail<ArgumentError>("ragged gemv: y[{}] has over 2^30 elements", item);
    std::vector<ks_term> own;
    std::int64_t length = 0;
    for (; next != terms.end() && next->y == item; ++next) {
      own.push_back({a.starts()[next->a], x.starts()[next->x], static_cast<int>(a.shapes()[next->a][1])});
      length += own.back().columns;
    }
    if (own.empty()) own.emplace_back();
    const int spread = for_gpu ? best_spread(rows, own) : 0;
    const std::int64_t band = for_gpu ? gpu_rows * (32 >> spread) : cpu_rows;
    for (std::int64_t row = 0; row < rows; row += band) {
      by_length.emplace_back(
          for_gpu ? divide_up(length, gpu_depth << spread) + std::ssize(own) : 0,
          ks_task{own[0].a, own[0].x, y.starts()[item] + row, own[0].columns,
                  static_cast<short>(std::min(band, rows - row)), static_cast<short>(spread), static_cast<int>(row),
                  static_cast<int>(own.size() - 1), static_cast<int>(tables.terms.size())});
    }
    tables.terms.insert(tables.terms.end(), own.begin() + 1, own.end());
    elements += static_cast<double>(rows + 1) * static_cast<double>(length + 1) - 1;
    tables.work.flops += 2 * static_cast<double>(rows) * static_cast<double>(length);
  }
  // Long tasks go first, so that the launch does not end on one of them.
  std::stable_sort(by_length.begin(), by_length.end(),
                   [](const auto& p, const auto& q) { return p.first / 8 > q.first / 8; });
  for (const auto& [length, task] : by_length) tables.tasks.push_back(task);
  tables.work.bytes = elements * static_cast<double>(size_of(y.data().dtype()));
  return tables;
}

Program program_for(DType dtype, const Device& device) {
  const bool for_gpu = detail::uses_gpu_forms(device);
  const std::string head = fmt::format("typedef {} ks_value;\n", detail::value_type(dtype)) +
                           detail::define({{"KS_BLOCK", gpu_threads},
                                           {"KS_ROWS", for_gpu ? gpu_rows : cpu_rows},
                                           {"KS_DEPTH", gpu_depth},
                                           {"KS_BUNDLE", cpu_bundle},
                                           {"KS_WARPS", device.info().has_warps}});
  const auto write = [&] {
    return head + detail::kernel_file("ragged_task.h") + detail::kernel_file("ragged_gemv.cu", device);
  };
  return detail::builtin_program(fmt::format("ragged {} {}", for_gpu, head), write, true);
}

std::vector<GemvTerm> one_for_each(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x) {
  if (y.size() != a.size() || y.size() != x.size())
    fail<ArgumentError>("ragged gemv: y has {} items, a {} and x {}; give the terms", y.size(), a.size(), x.size());
  std::vector<GemvTerm> terms(y.size());
  for (std::int64_t i = 0; i < y.size(); ++i) terms[i] = {i, i, i};
  return terms;
}

}  // namespace

RaggedGemv::RaggedGemv(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x)
    : RaggedGemv(y, a, x, one_for_each(y, a, x)) {}

RaggedGemv::RaggedGemv(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x,
                       const std::vector<GemvTerm>& terms) {
  check_operands(y, a, x);
  check_terms(y, a, x, terms);
  check_overlaps(y, a, x, terms);
  const Device device = y.data().device();
  const bool for_gpu = detail::uses_gpu_forms(device);
  Tables tables = make_tables(y, a, x, terms, for_gpu);
  const std::int64_t count = std::ssize(tables.tasks);
  const std::int64_t blocks = divide_up(count, for_gpu ? gpu_threads / 32 : cpu_bundle);
  // The threads past the last task take one with no rows.
  tables.tasks.emplace_back();
  const detail::Unrecorded at_once;
  state_ = std::make_shared<detail::GemvState>(
      detail::GemvState{y.data(),
                        a.data(),
                        x.data(),
                        asarray(tables.tasks, device),
                        asarray(tables.terms, device),
                        count,
                        program_for(y.data().dtype(), device),
                        {blocks, static_cast<std::int64_t>(tables.work.flops) / std::max<std::int64_t>(blocks, 1),
                         for_gpu ? gpu_threads : 1, 0, tables.work}});
}

void RaggedGemv::operator()(const Argument& alpha, const Argument& beta) const {
  const detail::GemvState& gemv = *state_;
  detail::Launcher(gemv.program, gemv.y.device(), {}, true)
      .run("ks_ragged_gemv", gemv.grid, {gemv.task_count, gemv.tasks, gemv.terms, gemv.a, gemv.x, gemv.y, alpha, beta});
}

}  // namespace kernsmith

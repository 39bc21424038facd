#include "array/map.hpp"

#include <algorithm>
#include <bit>

#include "array/fusion.hpp"
#include "array/launcher.hpp"
#include "array/packed.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "runtime/layout.hpp"

namespace kernsmith::detail {
namespace {

// What one block of a CPU does: enough to pay for handing it to another core.
constexpr std::int64_t cpu_span = 16384;

Launcher launcher_for(const Fusion& fusion, std::string_view file, int items, const Device& device) {
  std::string key = fusion.key();
  key.append(file) += {static_cast<char>(items), static_cast<char>(uses_gpu_forms(device))};
  const auto write = [&] {
    DeviceCode functions;
    const std::string code = fusion.code(functions);
    return functions.definitions() + code + define({{"KS_BLOCK", gpu_block}, {"KS_ITEMS", items}}) +
           kernel_file(file, device);
  };
  return fusion.launcher(builtin_program(key, write), device);
}

Group take_run(Group& runs, std::size_t index) {
  if (runs.empty()) return {};
  const Run run = runs[index];
  runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(index));
  return {run};
}

// See kernels/gpu/transpose.cu. With slack, a block also computes elements that another may have overwritten. That is
// harmless unless they are indices.
int slack_for(const Group& runs, const Node& root, const View& target) {
  const auto size = static_cast<std::int64_t>(size_of(target.dtype()));
  const std::int64_t sector = std::min<std::int64_t>(32, 8 * size);
  bool is_aligned = target.is_aligned(sector);
  for (std::size_t i = 0; i + 1 < runs.size(); ++i) is_aligned &= target.strides()[runs[i].axis] % sector == 0;
  const std::vector<const Node*> nodes = nodes_of(root);
  const bool gathers =
      std::any_of(nodes.begin(), nodes.end(), [](const Node* node) { return node->kind == Node::Gather; });
  return is_aligned || gathers ? 0 : static_cast<int>(sector / size) - 1;
}

// The target is written along the last run, and the arrays are best read along the one at `across`.
void run_transposing(Fusion& fusion, Group runs, std::size_t across, const Node& root, const View& target) {
  const Device device = target.device();
  const int slack = slack_for(runs, root, target);
  const Group columns = take_run(runs, runs.size() - 1);
  const Group rows = take_run(runs, across);
  fusion.arrange({runs, rows, columns});
  const int side = size_of(root.dtype) > 8 || fusion.loaded_bytes() > 16 ? 32 : 64;
  const Launcher launcher = launcher_for(fusion, "transpose.cu", side, device);
  const std::int64_t height = extent_of(rows);
  const std::int64_t width = extent_of(columns);
  const std::int64_t planes = extent_of(runs);
  const std::int64_t tiles = planes * divide_up(height, side) * divide_up(width, side);
  if (!uses_gpu_forms(device)) {
    launcher.run("ks_transpose", {divide_up(tiles, 8), 8 * side * side}, {tiles, height, width});
  } else if (height * width * planes < tiles * side * side / 8) {
    launcher.run("ks_transpose_thin", {divide_up(planes * height * width, gpu_block), gpu_block},
                 {planes, height, width});
  } else {
    launcher.run("ks_transpose", {planes * divide_up(height, side) * divide_up(width + slack, side), side * side},
                 {height, width, slack, misalignment(target, 8)});
  }
}

// Calls `run` with the grid of map.cu, and the arguments that come between its first block and the expression's.
template <class Run>
void with_map_grid(std::int64_t count, std::int64_t width, int items, const View* target, bool on_gpu, Run run) {
  const std::int64_t tile = gpu_block * items;
  const int skew = on_gpu && target != nullptr ? misalignment(*target, 32) : 0;
  on_gpu ? run(Launcher::Grid{divide_up(count + skew, tile), tile, gpu_block}, count, skew)
         : run(Launcher::Grid{divide_up(count, cpu_span), cpu_span, 1}, count, width, cpu_span);
}

// Whether each element is read just where it is then written.
bool lies_as(const View& read, const View& target) {
  if (!start_together(read, target) || size_of(read.dtype()) != size_of(target.dtype())) return false;
  for (int axis = 0, own = read.ndim() - target.ndim(); axis < target.ndim(); ++axis, ++own) {
    if (target.shape()[axis] == 1) continue;
    if (own < 0 || read.shape()[own] == 1 || read.strides()[own] != target.strides()[axis]) return false;
  }
  return true;
}

}  // namespace

int items_for(std::size_t loaded_bytes, std::size_t wanted, int most) {
  return static_cast<int>(
      std::bit_floor(std::clamp<std::size_t>(wanted / std::max<std::size_t>(loaded_bytes, 4), 1, most)));
}

void run_map(const Node& root, const View* target, const Device& device) {
  const bool on_gpu = uses_gpu_forms(device);
  const PackedExpression packed(root, target);
  if (const PackedExpression::Known* known = packed ? packed.find() : nullptr) {
    const auto run = [&](const Launcher::Grid& grid, auto... head) {
      packed.launch(known->kernel, {.grid = grid.blocks, .block = grid.threads}, {std::int64_t{0}, head...});
    };
    return with_map_grid(target->size(), target->size(), known->items, target, on_gpu, run);
  }
  const Shape& shape = shape_of(root);
  const std::int64_t count = element_count(shape);
  if (count == 0) return;
  std::vector<int> axes = resolve_axes("", {}, shape.size());
  if (target != nullptr && !target->is_contiguous()) {
    const Shape& strides = target->strides();
    std::stable_sort(axes.begin(), axes.end(),
                     [&](int a, int b) { return std::abs(strides[a]) > std::abs(strides[b]); });
  }
  Fusion fusion(root, target);
  Group runs = fusion.collapse(axes);
  if (runs.size() > 1 && target != nullptr) {
    const auto cheaper = [&](const Run& a, const Run& b) {
      return fusion.read_cost(a.axis) < fusion.read_cost(b.axis);
    };
    const auto best = std::min_element(runs.begin(), runs.end(), cheaper);
    if (fusion.read_cost(best->axis) * 3 < fusion.read_cost(runs.back().axis))
      return run_transposing(fusion, runs, best - runs.begin(), root, *target);
  }
  Group last = on_gpu ? Group() : take_run(runs, runs.size() - 1);
  const std::int64_t width = extent_of(last);
  fusion.arrange({std::move(runs), std::move(last)});
  const int items = on_gpu ? items_for(fusion.loaded_bytes(), 64, size_of(root.dtype) < 4 ? 8 : 4) : 1;
  const Launcher launcher = launcher_for(fusion, "map.cu", items, device);
  if (packed) packed.remember({launcher.kernel("ks_map"), items});
  with_map_grid(count, width, items, target, on_gpu,
                [&](const Launcher::Grid& grid, auto... head) { launcher.run("ks_map", grid, {head...}); });
}

View evaluate(const NodePtr& value, const Device& device) {
  View result(Buffer(byte_size(value->dtype, shape_of(*value)), device), value->dtype, shape_of(*value));
  store(value, result);
  return result;
}

void store(NodePtr value, const View& target) {
  const Device device = target.device();
  if (value->kind == Node::Load) {
    const View& from = *value->view;
    if (from.dtype() == target.dtype() && from.shape() == target.shape() && from.is_contiguous() &&
        target.is_contiguous())
      return device.queue().copy(target, from);
  }
  value = cast(std::move(value), target.dtype());
  for (const Node* node : nodes_of(*value)) {
    check_support(node->dtype, device);
    if (!node->view || !may_overlap(*node->view, target)) continue;
    if (node->kind != Node::Load || !lies_as(*node->view, target)) return store(load(evaluate(value, device)), target);
  }
  run_map(*broadcast(std::move(value), target.shape()), &target, device);
}

}  // namespace kernsmith::detail

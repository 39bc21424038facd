#include "runtime/launch_shape.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"

namespace kernsmith::detail {
namespace {

using Extents = std::array<std::uint64_t, 3>;
using source::BlockRule;

template <class... Args>
[[noreturn]] void refuse(const KernelState& kernel, fmt::format_string<Args...> format, Args&&... args) {
  fail<ArgumentError>("cannot launch '{}': {}", kernel.info->name, fmt::format(format, std::forward<Args>(args)...));
}

std::string text(const Extents& extents) { return fmt::format("({}, {}, {})", extents[0], extents[1], extents[2]); }

Extents extents_of(const KernelState& kernel, const Dim3& size, std::string_view what, std::int64_t least) {
  if (size.x < least || size.y < least || size.z < least) {
    refuse(kernel, "{} is ({}, {}, {}); each extent must be at least {}", what, size.x, size.y, size.z, least);
  }
  return {static_cast<std::uint64_t>(size.x), static_cast<std::uint64_t>(size.y), static_cast<std::uint64_t>(size.z)};
}

// A GPU wants a few warps to a block. A CPU wants long rows, but enough blocks for every core.
std::uint64_t wanted_block_threads(const KernelState& kernel, const Extents& threads) {
  const DeviceInfo& device = kernel.module->device.info;
  std::uint64_t wanted = 256;
  if (!device.is_gpu) {
    const double each = static_cast<double>(threads[0]) * threads[1] * threads[2] / (8.0 * device.compute_units);
    wanted = static_cast<std::uint64_t>(std::clamp(each, 16.0, 1024.0));
  }
  return std::bit_floor(std::min<std::uint64_t>(wanted, kernel.attributes.max_block_threads));
}

Extents choose_block(const KernelState& kernel, const Extents& threads) {
  const DeviceInfo& device = kernel.module->device.info;
  const BlockRule rule = kernel.info->block_rule;
  if (rule == BlockRule::Given)
    refuse(kernel, "it uses {}, so its result may depend on the block; give one", kernel.info->block_reason);
  Extents block{1, 1, 1};
  if (rule == BlockRule::Single) return block;
  std::uint64_t room = wanted_block_threads(kernel, threads);
  const auto take = [&](int axis, std::uint64_t most) {
    room *= block[axis];
    const std::uint64_t limit = std::min({most, room, device.max_block[axis]});
    std::uint64_t side = std::min(std::bit_floor(limit), std::bit_ceil(threads[axis]));
    if (rule == BlockRule::Divisor && threads[axis] % side != 0) {
      for (side = limit; threads[axis] % side != 0;) --side;
    }
    block[axis] = side;
    room = rule == BlockRule::Divisor ? room / side : room >> std::countr_zero(side);
  };
  if (!kernel.info->one_dimensional && (threads[1] > 1 || threads[2] > 1)) {
    // On a GPU a tile shares more of its neighbours' data than a row does.
    take(0, device.is_gpu ? 32 : room);
    for (const int axis : {1, 2}) take(axis, kernel.info->is_flat.at(axis) ? 1 : room);
  }
  take(0, UINT64_MAX);
  return block;
}

void check_block(const KernelState& kernel, const Extents& block) {
  const DeviceInfo& device = kernel.module->device.info;
  const std::array<std::uint32_t, 3>& required = kernel.info->required_block;
  if (required[0] != 0 && !std::equal(block.begin(), block.end(), required.begin())) {
    refuse(kernel, "the block is {}, and its source requires {}", text(block),
           text({required[0], required[1], required[2]}));
  }
  if (block[0] > device.max_block[0] || block[1] > device.max_block[1] || block[2] > device.max_block[2]) {
    refuse(kernel, "the block {} exceeds the limit of {}, {}", text(block), device.id, text(device.max_block));
  }
  const std::uint64_t count = block[0] * block[1] * block[2];
  if (count > kernel.attributes.max_block_threads) {
    refuse(kernel, "the block {} has {} threads, and this kernel can have {} on {}", text(block), count,
           kernel.attributes.max_block_threads, device.id);
  }
}

[[gnu::noinline]] backend::LaunchShape resolve_any(const KernelState& kernel, const Geometry& geometry) {
  if (geometry.threads.given == geometry.grid.given) {
    refuse(kernel, "give either threads or a grid{}", geometry.grid.given ? ", not both" : "");
  }
  const bool by_threads = geometry.threads.given;
  const Extents size =
      extents_of(kernel, by_threads ? geometry.threads : geometry.grid, by_threads ? "threads" : "the grid", 0);
  const std::array<std::uint32_t, 3>& required = kernel.info->required_block;
  const bool has_block = geometry.block.given || required[0] != 0;
  Extents block{1, 1, 1};
  if (has_block) {
    block = geometry.block.given ? extents_of(kernel, geometry.block, "the block", 1)
                                 : Extents{required[0], required[1], required[2]};
    check_block(kernel, block);
  } else if (by_threads) {
    block = choose_block(kernel, size);
  } else if (kernel.info->block_rule != BlockRule::Single) {
    refuse(kernel, "a grid needs a block");
  }
  const DeviceInfo& device = kernel.module->device.info;
  backend::LaunchShape shape{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint64_t grid =
        !by_threads || block[axis] == 1 ? size[axis] : (size[axis] + block[axis] - 1) / block[axis];
    if (grid > device.max_grid[axis]) {
      refuse(kernel, "it needs {} blocks of {} along {}, and {} allows {}", grid, block[axis], "xyz"[axis], device.id,
             device.max_grid[axis]);
    }
    shape.grid[axis] = static_cast<std::uint32_t>(grid);
    shape.block[axis] = static_cast<std::uint32_t>(block[axis]);
    shape.threads[axis] = by_threads && !has_block ? size[axis] : grid * block[axis];
    if (by_threads && shape.threads[axis] != size[axis] &&
        kernel.module->build.translation.language == Language::OpenCL) {
      refuse(kernel, "for OpenCL source, threads is the global size, and {} is not a multiple of the block {}",
             text(size), text(block));
    }
  }
  return shape;
}

}  // namespace

// Most launches are one valid row of threads, and those take a fraction of the steps.
backend::LaunchShape resolve_geometry(const KernelState& kernel, const Geometry& geometry) {
  const Dim3& size = geometry.threads.given ? geometry.threads : geometry.grid;
  const auto is_row = [](const Dim3& row) { return row.x > 0 && row.x <= INT32_MAX && row.y == 1 && row.z == 1; };
  const DeviceInfo& device = kernel.module->device.info;
  if (geometry.threads.given == geometry.grid.given || !is_row(size) || !is_row(geometry.block) ||
      kernel.info->required_block[0] != 0) {
    return resolve_any(kernel, geometry);
  }
  const auto count = static_cast<std::uint32_t>(size.x);
  auto block = static_cast<std::uint32_t>(geometry.block.x);
  std::uint32_t grid = count;
  std::uint64_t threads = count;
  if (geometry.block.given) {
    if (geometry.threads.given) grid = (count + block - 1) / block;
    threads = std::uint64_t{grid} * block;
    if (geometry.threads.given && threads != count && kernel.module->build.translation.language == Language::OpenCL)
      return resolve_any(kernel, geometry);
  } else {
    if (!geometry.threads.given || kernel.info->block_rule != BlockRule::Any) return resolve_any(kernel, geometry);
    block = std::min<std::uint32_t>(wanted_block_threads(kernel, {count, 1, 1}), std::bit_ceil(count));
    grid = (count + block - 1) >> std::countr_zero(block);
  }
  if (block > kernel.attributes.max_block_threads || block > device.max_block[0] || grid > device.max_grid[0])
    return resolve_any(kernel, geometry);
  return {{grid, 1, 1}, {block, 1, 1}, {threads, 1, 1}, 0};
}

void check_shared_memory(const KernelState& kernel, std::size_t bytes) {
  const DeviceInfo& device = kernel.module->device.info;
  const std::uint64_t fixed = kernel.attributes.static_shared.value_or(0);
  if (bytes > device.max_shared || fixed + bytes > device.max_shared) {
    refuse(kernel, "it needs {} bytes of dynamic and {} of static shared memory, and {} has {}", bytes, fixed,
           device.id, device.max_shared);
  }
  if (bytes == 0 && kernel.info->dynamic_shared) {
    refuse(kernel, "it has an extern __shared__ array, and no shared memory was given for it");
  }
}

}  // namespace kernsmith::detail

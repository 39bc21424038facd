#include "array/count.hpp"

#include <algorithm>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>

#include "array/fusion.hpp"
#include "array/launcher.hpp"
#include "array/map.hpp"
#include "array/types.hpp"
#include "base/numbers.hpp"

namespace kernsmith::detail {

// A larger table would take longer to clear, and leave less cache. The driver keeps a little for itself.
std::int64_t quick_bins(const Device& device) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(device.info().max_shared, 100 << 10) - 512) / 4;
}

Array count_bins(const NodePtr& bin, std::int64_t bins, const Device& device) {
  const std::int64_t count = element_count(shape_of(*bin));
  const bool on_gpu = uses_gpu_forms(device);
  const DeviceInfo& info = device.info();
  Array result = zeros({bins + 2}, DType::Int64, device);
  if (count == 0) return result;
  Fusion fusion(*bin, nullptr);
  fusion.arrange({fusion.collapse(fusion.in_memory_order(resolve_axes("", {}, shape_of(*bin).size())))});
  const auto threads =
      static_cast<int>(on_gpu ? std::min<std::uint32_t>(info.max_block_threads, info.has_warps ? 1024 : 512) : 1);
  const int items = items_for(fusion.loaded_bytes(), 64, nodes_of(*bin).size() > 8 ? 8 : 16);
  const std::string macros = define({{"KS_BLOCK", threads}, {"KS_ITEMS", items}});
  const auto write = [&] {
    DeviceCode functions;
    const std::string code = fusion.code(functions);
    return functions.definitions() + code + macros + kernel_file("count.cu", device);
  };
  const Launcher launcher = fusion.launcher(builtin_program(fusion.key() + "count" + macros, write), device);
  // A block counts several elements for each bin that it has to clear and to add up.
  if (on_gpu) {
    const auto near = static_cast<int>(std::min(bins, quick_bins(device)));
    const Node& leaf = *nodes_of(*bin)[0];
    const auto head =
        static_cast<int>(std::min<std::int64_t>(leaf.view ? -misalignment(*leaf.view, 32) & 31 : 0, count));
    const std::int64_t tile = threads * items;
    const std::int64_t span =
        tile * std::clamp<std::int64_t>(divide_up(count, tile * (1024 / threads) * info.compute_units), 4, 4096);
    launcher.run("ks_count", {divide_up(count, span), span, threads, 4 * (near + std::size_t{2})},
                 {count, head, span, bins, near, result});
    return result;
  }
  const std::int64_t span = std::max(divide_up(count, info.compute_units), 4 * bins + 16384);
  const Array tables = zeros({divide_up(count, span), bins + 1}, DType::Int64, device);
  launcher.run("ks_count", {divide_up(count, span), span}, {count, span, bins, tables});
  result[Slice{0, -1}].assign(sum(tables, 0));
  const std::int64_t near = std::min(bins, quick_bins(device));
  if (near > 0)
    result[-1].assign(max(where(result[Slice{0, near}] != 0, arange(1, near + 1, 1, DType::Int64, device), 0)));
  return result;
}

}  // namespace kernsmith::detail

#include "array/sweep.hpp"

#include <algorithm>

#include "array/map.hpp"
#include "array/types.hpp"

namespace kernsmith::detail {

Sweep plan_sweep(Fusion& fusion, const Shape& shape, const std::vector<int>& axes, const Fold& fold, bool is_scan,
                 const Device& device) {
  Sweep sweep{.total_size = fold.size(), .value_size = size_of(fold.value)};
  std::vector<int> kept;
  std::vector<int> folded;
  for (const int axis : fusion.in_memory_order(resolve_axes("", {}, shape.size()))) {
    const bool is_kept = std::count(axes.begin(), axes.end(), axis) == 0;
    (is_kept ? kept : folded).push_back(axis);
    if (shape[axis] != 1) sweep.across = is_kept;
  }
  if (is_scan || fold.finds_place()) std::sort(folded.begin(), folded.end());
  std::array<Group, 3> groups{fusion.collapse(kept), fusion.collapse(folded)};
  sweep.lines = extent_of(groups[0]);
  sweep.length = extent_of(groups[1]);
  if (Group& fastest = groups[sweep.across ? 0 : 1];
      !uses_gpu_forms(device) && !fastest.empty() && (sweep.across || !is_scan)) {
    groups[2] = {fastest.back()};
    sweep.width = fastest.back().extent;
    fastest.pop_back();
  }
  fusion.arrange(std::move(groups));
  if (uses_gpu_forms(device))
    sweep.items = items_for(fusion.loaded_bytes(), is_scan ? 64 : 32, is_scan ? scan_items(sweep.value_size) : 16);
  return sweep;
}

std::string sweep_code(const Sweep& sweep, std::string_view file, const Device& device) {
  const bool scans_blocks = uses_gpu_forms(device) && file == "scan.cu";
  return define({{"KS_BLOCK", gpu_block},
                 {"KS_ITEMS", sweep.items},
                 {"KS_RUN", scan_items(sweep.value_size)},
                 {"KS_ACROSS", sweep.across},
                 {"KS_WARPS", device.info().has_warps}}) +
         (scans_blocks ? kernel_file("gpu/block_scan.h") + kernel_file("gpu/chain.h") : "") + kernel_file(file, device);
}

Launcher sweep_launcher(const Fusion& fusion, const Fold& fold, const Sweep& sweep, std::string_view file,
                        const Device& device) {
  std::string key = fusion.key() + fold.key();
  key.append(file) += {static_cast<char>(sweep.items), sweep.across, uses_gpu_forms(device), device.info().has_warps};
  const auto write = [&] {
    DeviceCode functions;
    std::string code = fusion.code(functions);
    code += fold.code(functions);
    return functions.definitions() + code + sweep_code(sweep, file, device);
  };
  return fusion.launcher(builtin_program(key, write), device, fold.name(file == "scan.cu"), kind_of(fold.value) >= 2);
}

}  // namespace kernsmith::detail

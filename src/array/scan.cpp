#include <algorithm>
#include <bit>

#include "array/sweep.hpp"
#include "array/types.hpp"
#include "base/numbers.hpp"

namespace kernsmith::detail {
namespace {

// As in kernels/cpu/scan.cu.
constexpr std::int64_t scanned_columns = 1024;

// `pass(storing, carries)` goes over all parts.
template <class Pass>
void in_two_passes(const Launcher& launcher, const Sweep& sweep, std::int64_t parts, Pass pass) {
  if (parts == 1) return pass(1, nullptr);
  const View carries = scratch(parts * sweep.lines * static_cast<std::int64_t>(sweep.total_size), launcher.device());
  pass(0, carries);
  launcher.without_tail().run("ks_scan_carries", {divide_up(sweep.lines, gpu_block), gpu_block * parts},
                              {sweep.lines, parts, carries});
  pass(1, carries);
}

// So long that `together` lines make `wanted` parts, of at least `least` elements, and that no block runs for long.
std::int64_t span_for(const Sweep& sweep, std::int64_t together, std::int64_t wanted, std::int64_t least) {
  const std::int64_t span = divide_up(sweep.length, std::min<std::int64_t>(divide_up(wanted, together), 4096));
  return std::min<std::int64_t>(divide_up(span, least), 4096) * least;
}

void scan_tiles(const Launcher& launcher, const Sweep& sweep, int exclusive) {
  const DeviceInfo& device = launcher.device().info();
  const std::int64_t run = scan_items(sweep.value_size);
  const auto lanes = static_cast<int>(
      std::bit_ceil<std::uint64_t>(std::clamp<std::int64_t>(divide_up(sweep.length, run), 32, gpu_block)));
  const std::int64_t span =
      device.has_warps ? lanes * run : span_for(sweep, sweep.lines, 12 * device.compute_units, lanes * run);
  const std::int64_t parts = divide_up(sweep.length, span);
  const std::int64_t room = parts + 6 * (parts / 32);
  const auto pass = [&](int storing, const Argument& carries) {
    launcher.run("ks_scan_tiles", {divide_up(sweep.lines, gpu_block / lanes) * parts, span * (gpu_block / lanes)},
                 {sweep.lines, sweep.length, span, parts, storing, exclusive, carries, lanes, room});
  };
  if (!device.has_warps || parts == 1) return in_two_passes(launcher, sweep, parts, pass);
  const View board = scratch(8 + sweep.lines * room * 8 * divide_up(static_cast<std::int64_t>(sweep.total_size), 4),
                             launcher.device());
  launcher.device().queue().fill(board, 0);
  pass(1, board);
}

}  // namespace

void run_scan(const Launcher& launcher, const Sweep& sweep, bool is_exclusive) {
  if (sweep.lines == 0 || sweep.length == 0) return;
  const int exclusive = is_exclusive;
  if (!uses_gpu_forms(launcher.device())) {
    // The parts do not depend on the number of cores, and so neither does the result.
    const std::int64_t columns = std::min(sweep.width, scanned_columns);
    const std::int64_t bands = sweep.lines / sweep.width * divide_up(sweep.width, scanned_columns);
    const std::int64_t span =
        span_for(sweep, bands, bands >= 16 ? 1 : 256, std::max<std::int64_t>(65536 / columns, 256));
    const std::int64_t parts = divide_up(sweep.length, span);
    const std::int64_t work = std::min(span, sweep.length) * columns;
    const auto bundle = static_cast<int>(divide_up(16384, work));
    in_two_passes(launcher, sweep, parts, [&](int storing, const Argument& carries) {
      launcher.run(
          "ks_scan_parts", {divide_up(bands * parts, bundle), work * bundle},
          {bands * parts, bundle, sweep.lines, sweep.length, sweep.width, span, parts, storing, exclusive, carries});
    });
  } else if (sweep.across || sweep.length < 128) {
    const std::int64_t span = span_for(sweep, sweep.lines, 1024 * launcher.device().info().compute_units, 128);
    const std::int64_t parts = divide_up(sweep.length, span);
    in_two_passes(launcher, sweep, parts, [&](int storing, const Argument& carries) {
      launcher.run("ks_scan_parts",
                   {divide_up(sweep.lines * parts, gpu_block), gpu_block * std::min(span, sweep.length)},
                   {sweep.lines, sweep.length, span, parts, storing, exclusive, carries});
    });
  } else {
    scan_tiles(launcher, sweep, exclusive);
  }
}

View scan(const NodePtr& value, const std::vector<int>& axes, const Fold& fold, bool exclusive, const Device& device) {
  check_support(value->dtype, device);
  const Shape& shape = shape_of(*value);
  View result(Buffer(byte_size(value->dtype, shape), device), value->dtype, shape);
  if (result.size() == 0) return result;
  Fusion fusion(*value, &result);
  const Sweep sweep = plan_sweep(fusion, shape, axes, fold, true, device);
  run_scan(sweep_launcher(fusion, fold, sweep, "scan.cu", device), sweep, exclusive);
  return result;
}

}  // namespace kernsmith::detail

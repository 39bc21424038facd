#include <algorithm>
#include <bit>

#include "array/sweep.hpp"
#include "array/types.hpp"
#include "base/numbers.hpp"

// Each line is cut into parts whose totals are folded in turn, so that no sum in a row is long. The cuts depend on the
// sizes and the device alone, which makes the result repeatable.
namespace kernsmith::detail {
namespace {

// As in kernels/cpu/reduce.cu.
constexpr std::int64_t cpu_columns = 1024;

struct Cut {
  std::int64_t span;  ///< The elements of a part.
  int spread;         ///< On a GPU, log2 of the threads that share a part; on a CPU, the parts that share a block.
};

Cut cut_for_gpu(const Sweep& sweep, std::int64_t length, const DeviceInfo& device) {
  const auto fitting = [](std::int64_t count, std::int64_t most) {
    return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::clamp<std::int64_t>(count, 1, most)));
  };
  const std::int64_t along = fitting(length / sweep.items, gpu_block);
  const std::int64_t lanes = sweep.across ? std::min(along, gpu_block / fitting(sweep.lines, 64)) : along;
  const std::int64_t step = lanes * sweep.items;
  // Long parts spare the second pass, and many of them keep the end of the first from running on a half-empty device.
  const std::int64_t blocks = divide_up(sweep.lines, gpu_block / lanes) * divide_up(length, step);
  std::int64_t steps = std::clamp<std::int64_t>(blocks / (64 * device.compute_units), 4, sweep.across ? 16 : 8);
  if (length <= 16 * step && blocks >= length / step * 8 * device.compute_units) steps = 16;
  return {step * steps, std::countr_zero<std::uint64_t>(lanes)};
}

Cut cut_for_cpu(const Sweep& sweep, std::int64_t length, bool merging) {
  const std::int64_t columns = sweep.across ? std::min(sweep.width, cpu_columns) : 1;
  // The quarters of a part are read side by side, and the hardware follows only one stream in a page.
  const std::int64_t rows = std::clamp<std::int64_t>(16384 / columns, 256, 2048);
  const std::int64_t span = merging ? 256 : sweep.across ? rows : 16384;
  const std::int64_t work = std::clamp<std::int64_t>(length, 1, span) * columns;
  return {span, static_cast<int>(divide_up(16384, work))};
}

}  // namespace

void run_reduce(const Launcher& launcher, const Sweep& sweep, std::int64_t count) {
  const Device& device = launcher.device();
  const bool on_gpu = uses_gpu_forms(device);
  std::optional<View> from;
  for (std::int64_t length = sweep.length; sweep.lines > 0;) {
    const Cut cut = on_gpu ? cut_for_gpu(sweep, length, device.info()) : cut_for_cpu(sweep, length, from.has_value());
    const std::int64_t parts = std::max<std::int64_t>(divide_up(length, cut.span), 1);
    std::optional<View> to;
    if (parts > 1) to = scratch(parts * sweep.lines * static_cast<std::int64_t>(sweep.total_size), device);
    const Argument totals_in = from ? Argument(*from) : nullptr;
    const Argument totals_out = to ? Argument(*to) : nullptr;
    const int merging = from.has_value();
    // A later pass has the expression's arrays among its arguments, and reads only totals.
    const Work work{from ? static_cast<double>(from->nbytes()) : 0};
    if (on_gpu) {
      const std::int64_t side = gpu_block >> cut.spread;
      launcher.run("ks_reduce", {divide_up(sweep.lines, side) * parts, side * cut.span, 0, 0, work},
                   {sweep.lines, length, cut.span, parts, cut.spread, merging, totals_in, totals_out, count});
    } else {
      const std::int64_t bands =
          sweep.across ? sweep.lines / sweep.width * divide_up(sweep.width, cpu_columns) : sweep.lines;
      launcher.run("ks_reduce", {divide_up(bands * parts, cut.spread), 65536, 0, 0, work},
                   {bands * parts, cut.spread, sweep.lines, length, sweep.width, cut.span, parts, merging, totals_in,
                    totals_out, count});
    }
    if (parts == 1) break;
    from = std::move(to);
    length = parts;
  }
}

View reduce(const NodePtr& value, const std::vector<int>& axes, const Fold& fold, std::int64_t count,
            const Device& device) {
  for (const DType type : {fold.value, fold.result}) check_support(type, device);
  Shape shape = shape_of(*value);
  for (const int axis : axes) shape[axis] = 1;
  View result(Buffer(byte_size(fold.result, shape), device), fold.result, shape);
  if (result.size() == 0) return result;
  // Also an axis of one element must count as not moving the target, or it would need a kernel of its own.
  Shape strides = result.strides();
  for (const int axis : axes) strides[axis] = 0;
  const View target(result.buffer(), fold.result, shape, strides, 0);
  Fusion fusion(*value, &target);
  const Sweep sweep = plan_sweep(fusion, shape_of(*value), axes, fold, false, device);
  run_reduce(sweep_launcher(fusion, fold, sweep, "reduce.cu", device), sweep, count);
  return result;
}

}  // namespace kernsmith::detail

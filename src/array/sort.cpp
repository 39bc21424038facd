#include <fmt/core.h>

#include <bit>
#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>
#include <kernsmith/sorting.hpp>

#include "array/sweep.hpp"
#include "array/types.hpp"
#include "base/numbers.hpp"

namespace kernsmith {
namespace {

using detail::Launcher;

constexpr int short_row = 2048;

// Sorts the rows of a contiguous array that is neither empty nor complex.
class RowSort {
 public:
  RowSort(const Array& keys, bool indexed)
      : keys_(keys),
        device_(keys.device()),
        indexed_(indexed),
        length_(keys.shape().back()),
        rows_(keys.size() / length_),
        key_size_(size_of(keys.dtype())),
        index_type_(indexed && length_ > UINT32_MAX ? DType::UInt64 : DType::UInt32),
        items_((key_size_ == 8 ? 4 : 8) * (device_.info().has_warps ? 3 : 2)),
        launcher_(program(), device_) {}

  Array run() const {
    Array result = empty(keys_.shape(), indexed_ ? DType::Int64 : keys_.dtype(), device_);
    if (length_ > short_row) return sort_by_digits(result), result;
    const auto room = static_cast<int>(std::bit_ceil<std::uint64_t>(length_));
    launcher_.run("ks_sort_short", {divide_up(rows_, short_row / room), 32 * short_row},
                  {rows_, static_cast<int>(length_), room, keys_, result});
    return result;
  }

 private:
  Program program() const {
    const DType dtype = keys_.dtype();
    const auto bits = static_cast<DType>(static_cast<int>(DType::UInt8) + std::countr_zero(key_size_));
    const std::int64_t infinity = key_size_ == 2 ? 0x7c00 : key_size_ == 4 ? 0x7f800000 : std::int64_t{0x7ff} << 52;
    const bool on_gpu = detail::uses_gpu_forms(device_);
    const std::string head = fmt::format("typedef {} ks_key;\ntypedef {} ks_index;\n", detail::value_type(bits),
                                         detail::value_type(index_type_)) +
                             detail::define({{"KS_KIND", is_floating(dtype) ? 2 : is_signed_integer(dtype)},
                                             {"KS_INFINITY", infinity},
                                             {"KS_INDEXED", indexed_},
                                             {"KS_BLOCK", on_gpu ? detail::gpu_block : 1},
                                             {"KS_ITEMS", items_},
                                             {"KS_SHORT", short_row},

                                             {"KS_WARPS", device_.info().has_warps}});
    return detail::builtin_program("sort " + head, [&] {
      detail::DeviceCode functions;
      const std::string counting =
          "typedef unsigned ks_value, ks_result;\n" +
          detail::Fold{detail::Fold::Sum, DType::UInt32, DType::UInt32, DType::UInt32}.code(functions) +
          detail::kernel_file("gpu/block_scan.h");
      return head + (on_gpu ? functions.definitions() + counting : "") + detail::kernel_file("sort_keys.h") +
             detail::kernel_file("sort.cu", device_);
    });
  }

  void sort_by_digits(const Array& result) const {
    // Several rounds of blocks even out their times, and more would only grow the table.
    const bool on_gpu = detail::uses_gpu_forms(device_);
    const std::int64_t tile = on_gpu ? detail::gpu_block * items_ : 65536;
    const std::int64_t wanted = divide_up((on_gpu ? 48 : 4) * device_.info().compute_units, rows_);
    const std::int64_t span = std::min<std::int64_t>(divide_up(length_, wanted * tile), 1024) * tile;
    const std::int64_t parts = divide_up(length_, span);
    const Launcher::Grid grid{rows_ * parts, 4 * std::min(span, length_)};
    const Array counts = empty({rows_ * 256 * parts}, DType::UInt32, device_);
    const detail::Fold sum{detail::Fold::Sum, DType::UInt64, DType::UInt64, DType::UInt64};

    // Passes go back and forth, so that the last ends in the result. Until then it has room for the positions.
    const int passes = static_cast<int>(key_size_);
    const auto room = [&](bool needed, DType type) { return empty({needed ? keys_.size() : 0}, type, device_); };
    const Array keys[] = {indexed_ ? room(passes > 2, keys_.dtype()) : result, room(passes > 1, keys_.dtype())};
    const Array order[] = {result, room(indexed_ && passes > 1, index_type_)};
    for (int pass = 0; pass < passes; ++pass) {
      const int to = (passes - 1 - pass) % 2;
      const Array& from = pass == 0 ? keys_ : keys[1 - to];
      launcher_.run("ks_count_digits", grid, {length_, span, parts, 8 * pass, from, counts});
      const View starts = detail::scan(detail::cast(detail::load(counts), DType::UInt64), {0}, sum, true, device_);
      launcher_.run("ks_move_by_digit", grid,
                    {length_, span, parts, 8 * pass, starts, from, keys[to],
                     indexed_ ? Argument(order[1 - to]) : nullptr, indexed_ ? Argument(order[to]) : nullptr});
    }
  }

  Array keys_;
  Device device_;
  bool indexed_;
  std::int64_t length_;
  std::int64_t rows_;
  std::size_t key_size_;
  DType index_type_;
  int items_;
  Launcher launcher_;
};

// Stable sorts by each key in turn, from the least significant: the imaginary part, the real part, and which are NaN.
Array order_complex(const Array& z) {
  Array order = argsort(imag(z));
  for (const Array& key : {real(z), 2 * isnan(real(z)).astype(DType::UInt8) + isnan(imag(z))})
    order = take_along_axis(order, argsort(take_along_axis(key, order, -1, IndexMode::Clip)), -1, IndexMode::Clip);
  return order;
}

Array sort_along(std::string_view name, const Array& x, int axis, bool indexed) {
  axis = detail::resolve_axis(name, axis, x.ndim());
  if (x.size() == 0) return empty(x.shape(), indexed ? DType::Int64 : x.dtype(), x.device());
  Array rows = moveaxis(x, axis, -1);
  if (is_complex(x.dtype())) {
    rows = indexed ? order_complex(rows) : take_along_axis(rows, order_complex(rows), -1, IndexMode::Clip);
  } else {
    rows = RowSort(ascontiguousarray(rows), indexed).run();
  }
  return ascontiguousarray(moveaxis(rows, -1, axis));
}

}  // namespace

Array sort(const Array& x, int axis) { return sort_along("sort", x, axis, false); }
Array argsort(const Array& x, int axis) { return sort_along("argsort", x, axis, true); }

}  // namespace kernsmith

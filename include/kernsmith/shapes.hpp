#pragma once

#include <kernsmith/array.hpp>

/// Rearranging, joining and picking elements, with NumPy's meaning.
namespace kernsmith {

/// These share the elements of `x`. A broadcast is read-only.
Array broadcast_to(const Array& x, const Shape& shape);
Array expand_dims(const Array& x, int axis);
Array squeeze(const Array& x, const Axes& axes = {});
Array moveaxis(const Array& x, int from, int to);
Array swapaxes(const Array& x, int first, int second);
Array flip(const Array& x, const Axes& axes = {});

/// `x` itself if it is in C order without gaps, as a kernel's pointer needs it; else a copy.
Array ascontiguousarray(const Array& x);

Array concatenate(const std::vector<Array>& arrays, int axis = 0);
Array stack(const std::vector<Array>& arrays, int axis = 0);
Array roll(const Array& x, std::int64_t shift, int axis);

/// What becomes of an index outside its axis.
enum class IndexMode {
  Raise,  ///< A negative one counts from the end, and any other is an ArgumentError. The call waits for the device.
  Wrap,
  Clip,
};

/// The elements at `indices` along `axis`. The result is pending.
Array take(const Array& x, const Array& indices, int axis = 0, IndexMode mode = IndexMode::Raise);
/// The same with indices of the rank of `x`, such as `argsort` gives.
Array take_along_axis(const Array& x, const Array& indices, int axis = -1, IndexMode mode = IndexMode::Raise);

/// `x[indices] += value`, where a repeated index adds each time. For 32- and 64-bit integers, float32 and float64.
/// The order of the additions, and so the last bits of a floating sum, may differ from run to run.
void add_at(const Array& x, const std::vector<Index>& indices, Operand value);

/// For each axis, the positions of the elements that are not zero. It waits for the device.
std::vector<Array> nonzero(const Array& x);

}  // namespace kernsmith

#include "array/portable_fft.hpp"

#include <bit>
#include <kernsmith/math.hpp>
#include <kernsmith/shapes.hpp>
#include <numbers>

#include "array/device_code.hpp"
#include "array/launcher.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/numbers.hpp"

namespace kernsmith::detail {
namespace {

// Empty if `size` has a prime factor above 7.
std::vector<int> radices_of(std::int64_t size) {
  std::vector<int> radices;
  for (const int radix : {4, 2, 3, 5, 7}) {
    for (; size % radix == 0; size /= radix) radices.push_back(radix);
  }
  return size == 1 ? radices : std::vector<int>();
}

// exp(±2 pi i steps / period). Angles are kept within half a turn of 0, where they are most precise.
Array roots_of_unity(const Array& steps, std::int64_t period, bool inverse, DType type) {
  const Array nearest = (steps + period / 2) % period - period / 2;
  const double step = (inverse ? 2 : -2) * std::numbers::pi / static_cast<double>(period);
  const Array angle = nearest.astype(widest_type(DType::Float32, steps.device())) * step;
  return make_complex(cos(angle), sin(angle)).astype(type).evaluate();
}

Program passes_for(DType type, const Device& device) {
  const bool on_gpu = uses_gpu_forms(device);
  const auto write = [&] {
    DeviceCode functions;
    const std::string macros = fmt::format(
        "typedef {} ks_value;\n#define KS_THREAD {}\n#define KS_COMPLEX(x, y) {}\n#define KS_ADD(a, b) {}\n"
        "#define KS_SUBTRACT(a, b) {}\n#define KS_MULTIPLY(a, b) {}\n",
        value_type(type), on_gpu ? "threadIdx.x" : "0", functions.call("from_parts", type, "x, y"),
        functions.call("add", type, "a, b"), functions.call("subtract", type, "a, b"),
        functions.call("multiply", type, "a, b"));
    return functions.definitions() + macros + define({{"KS_BLOCK", on_gpu ? gpu_block : 1}}) + kernel_file("divide.h") +
           kernel_file("fft.cu");
  };
  return builtin_program(fmt::format("fft {} {}", name_of(type), on_gpu), write, true);
}

Array by_passes(const Array& x, int axis, bool inverse, const std::vector<int>& radices) {
  const Device device = x.device();
  const std::int64_t size = x.shape()[axis];
  const std::int64_t inner = c_order_strides(x.shape())[axis];
  const Array turns = roots_of_unity(arange(size, DType::Int64, device), size, inverse, x.dtype());
  const Launcher launcher(passes_for(x.dtype(), device), device);
  const int span = uses_gpu_forms(device) ? gpu_block : 4096;
  Array from = ascontiguousarray(x);
  std::int64_t done = 1;
  for (const int radix : radices) {
    const Array to = empty_like(x);
    const std::int64_t count = x.size() / radix;
    const std::int64_t reach = size / radix * inner;
    const Divisor by_reach(reach);
    const Divisor by_stride(done * inner);
    launcher.run(fmt::format("ks_fft_{}", radix), {divide_up(count, span), 4 * span * radix},
                 {count, span, reach, by_reach.magic, by_reach.shift, done * inner, by_stride.magic, by_stride.shift,
                  done, size, turns, from, to});
    from = to;
    done *= radix;
  }
  return from;
}

// Bluestein's method: since 2jk = j^2 + k^2 - (j - k)^2, the transform is a convolution with a chirp, at any length.
Array by_convolution(const Array& x, int axis, bool inverse) {
  const std::int64_t size = x.shape()[axis];
  if (size > INT32_MAX)
    fail<UnsupportedError>(
        "a transform of more than 2^31 points needs a length with no prime factor above 7, and got {}", size);
  const auto padded = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(2 * size - 1));
  const Array chirp = roots_of_unity(square(arange(size, DType::Int64, x.device())), 2 * size, inverse, x.dtype());
  const Array filter = zeros({padded}, x.dtype(), x.device());
  filter[Slice{0, size}].assign(conj(chirp));
  filter[Slice{-1, -size, -1}].assign(conj(chirp[Slice{1}]));
  const auto along_axis = [&](const Array& line) {
    Shape shape(x.ndim() - axis, 1);
    shape[0] = -1;
    return line.reshape(shape);
  };
  Shape shape = x.shape();
  shape[axis] = padded;
  Array signal = zeros(shape, x.dtype(), x.device());
  signal.slice(axis, 0, size).assign(x * along_axis(chirp));
  signal = portable_fft(signal, axis, false) *
           along_axis(portable_fft(filter, 0, false) * (1 / static_cast<double>(padded)));
  return portable_fft(signal, axis, true).slice(axis, 0, size) * along_axis(chirp);
}

}  // namespace

Array portable_fft(const Array& x, int axis, bool inverse) {
  if (x.shape()[axis] == 1) return x.copy();
  const std::vector<int> radices = radices_of(x.shape()[axis]);
  return radices.empty() ? by_convolution(x, axis, inverse) : by_passes(x, axis, inverse, radices);
}

}  // namespace kernsmith::detail

#include "runtime/libraries.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"

namespace kernsmith::detail {
namespace {

bool libraries_allowed() {
  const std::string setting = environment("KERNSMITH_LIBRARIES");
  if (!setting.empty() && setting != "0" && setting != "1")
    fail<ArgumentError>("KERNSMITH_LIBRARIES is '{}'; expected 0 or 1", setting);
  return setting != "0";
}

std::optional<backend::Gemm::Matrix> gemm_matrix(const View& view) {
  const auto stride = [&](int axis) { return view.strides()[axis] / static_cast<std::int64_t>(size_of(view.dtype())); };
  const std::int64_t batch_stride = view.shape()[0] == 1 ? 0 : stride(0);
  for (const bool transposed : {false, true}) {
    const int inner = transposed ? 1 : 2;
    const int outer = 3 - inner;
    const std::int64_t line_stride = view.shape()[outer] == 1 ? view.shape()[inner] : stride(outer);
    if ((view.shape()[inner] == 1 || stride(inner) == 1) && line_stride >= view.shape()[inner] &&
        line_stride <= INT32_MAX && batch_stride >= 0)
      return backend::Gemm::Matrix{region_of(view), transposed, line_stride, batch_stride};
  }
  return std::nullopt;
}

// A library allocates for itself, and may need what the pool holds.
void submit_call(DeviceState& device, const Command& command) {
  try {
    device.submit(device.default_lane, command);
  } catch (const OutOfMemoryError&) {
    device.pool.release();
    device.submit(device.default_lane, command);
  }
}

Usage* usage_of(const View& view) { return state_of(view.buffer()).usage; }

}  // namespace

bool has_gemm(const Device& device) { return libraries_allowed() && state_of(device).driver->offers_gemm(); }
bool has_fft(const Device& device) { return libraries_allowed() && state_of(device).driver->offers_fft(); }

bool suits_gemm(const View& matrices) { return gemm_matrix(matrices).has_value(); }

bool library_gemm(const View& c, const View& a, const View& b) {
  const Shape& shape = c.shape();
  if (std::max({shape[0], shape[1], shape[2], a.shape()[2]}) > INT32_MAX || !suits_gemm(a) || !suits_gemm(b))
    return false;
  if (std::max({a.buffer().size(), b.buffer().size(), c.buffer().size()}) / size_of(c.dtype()) >
      state_of(c.device()).driver->gemm_reach)
    return false;
  const backend::Gemm gemm{c.dtype(),    shape[0],        shape[1],        shape[2],
                           a.shape()[2], *gemm_matrix(a), *gemm_matrix(b), region_of(c)};
  const Access accesses[] = {{usage_of(a), false}, {usage_of(b), false}, {usage_of(c), true}};
  const Work work{static_cast<double>(a.nbytes() + b.nbytes() + c.nbytes()),
                  (is_complex(c.dtype()) ? 8.0 : 2.0) * static_cast<double>(c.size()) * static_cast<double>(gemm.k)};
  submit_call(state_of(c.device()), {.label = "gemm", .action = &gemm, .accesses = accesses, .work = work});
  return true;
}

void library_fft(const View& to, const View& from, int rank, bool inverse) {
  using backend::Fft;
  const Fft::Kind kind = !is_complex(from.dtype()) ? Fft::FromReal
                         : !is_complex(to.dtype()) ? Fft::ToReal
                         : inverse                 ? Fft::Inverse
                                                   : Fft::Forward;
  const View& whole = kind == Fft::ToReal ? to : from;
  Fft fft{kind,
          from.dtype() == DType::Float64 || from.dtype() == DType::Complex128,
          whole.size(),
          {whole.shape().end() - rank, whole.shape().end()},
          region_of(from),
          region_of(to)};
  for (const std::int64_t size : fft.sizes) fft.batch /= size;
  const Access accesses[] = {{usage_of(from), kind == Fft::ToReal}, {usage_of(to), true}};
  const auto points = static_cast<double>(whole.size());
  const Work work{static_cast<double>(from.nbytes() + to.nbytes()),
                  5 * points * std::log2(points / static_cast<double>(fft.batch))};
  submit_call(state_of(to.device()), {.label = "fft", .action = &fft, .accesses = accesses, .work = work});
}

}  // namespace kernsmith::detail

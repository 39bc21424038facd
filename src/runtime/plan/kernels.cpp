#include "runtime/plan/kernels.hpp"

#include <algorithm>
#include <bit>
#include <kernsmith/program.hpp>

#include "base/embedded.hpp"

namespace kernsmith::detail {

Kernel plan_kernel(std::string_view name, const Device& device, std::size_t word_bytes) {
  const auto with = [](const char* word) {
    return Program(std::string(embedded_file("runtime/plan/kernels.cu")),
                   {.values = {{"KS_WORD", word}}, .language = Language::Cuda, .name = "<kernsmith>"});
  };
  static const auto* const programs =
      new std::array{with("unsigned char"), with("unsigned short"), with("unsigned"), with("unsigned long long")};
  return (*programs)[std::countr_zero(word_bytes)].kernel(name, device);
}

Geometry striding_geometry(const Device& device, std::int64_t count, std::string_view label, double bytes) {
  const DeviceInfo& info = device.info();
  // On a CPU, a thread that strides would go through all of the memory for a part of the work.
  const std::int64_t most = info.is_gpu ? 8 * info.compute_units : INT32_MAX;
  const std::int64_t block = std::min<std::int64_t>(std::bit_ceil<std::uint64_t>(count), 256);
  return {.grid = std::min((count + block - 1) / block, most), .block = block, .label = label, .work = {bytes}};
}

void fill_by_kernel(const View& to, const std::array<std::byte, 16>& element) {
  if (to.size() == 0) return;
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(element);
  const std::size_t word_bytes = std::min<std::size_t>(size_of(to.dtype()), 8);
  const std::int64_t count = to.nbytes() / static_cast<std::int64_t>(word_bytes);
  const std::array<Argument, 4> arguments{to, count, words[0], words[size_of(to.dtype()) / 16]};
  plan_kernel("ks_fill", to.device(), word_bytes)
      .launch_unchecked(to.device().queue(),
                        striding_geometry(to.device(), count, "fill", static_cast<double>(to.nbytes())), arguments);
}

}  // namespace kernsmith::detail

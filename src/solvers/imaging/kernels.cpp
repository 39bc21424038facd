#include "solvers/imaging/kernels.hpp"

#include <cstring>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"

namespace kernsmith::imaging::detail {
namespace {

// Of a type of up to four bytes.
std::string_view signed_name(DType dtype) {
  const std::size_t size = size_of(dtype);
  return is_floating(dtype) ? "float" : size == 1 ? "char" : size == 2 ? "short" : "int";
}

}  // namespace

Macros& Macros::writes(DType dtype) {
  type("result_t", dtype);
  const bool is_unsigned = is_unsigned_integer(dtype);
  if (size_of(dtype) <= 4)
    source_.define("result4_t", fmt::format("{}{}4", is_unsigned ? "u" : "", signed_name(dtype)));
  if (is_integer(dtype)) {
    const std::uint64_t highest = ~std::uint64_t{0} >> (64 - 8 * size_of(dtype) + (is_unsigned ? 0 : 1));
    source_.define("KS_HIGHEST", fmt::format("((result_t){}ULL)", highest));
    source_.define("KS_LOWEST", is_unsigned ? "((result_t)0)" : "((result_t)(-KS_HIGHEST - 1))");
  }
  return *this;
}

Kernel Macros::kernel(const std::string& name, std::vector<std::string> files, const Device& device) const {
  files.insert(files.begin(), "pixels.h");
  return source_.kernel(name, files, device);
}

Reals::Reals(const std::vector<double>& numbers, DType real) : bytes_(numbers.size() * size_of(real)) {
  const std::vector<float> singles(numbers.begin(), numbers.end());
  std::memcpy(bytes_.data(), real == DType::Float64 ? static_cast<const void*>(numbers.data()) : singles.data(),
              bytes_.size());
}

Geometry pixel_threads(std::int64_t width, std::int64_t rows, const Device& device) {
  return {.threads = {width, rows}, .block = takes_gpu_form(device) ? Dim3(32, 8) : Dim3(64, 4)};
}

}  // namespace kernsmith::imaging::detail

#include "solvers/imaging/kernels.hpp"

#include <cstring>

#include "base/errors.hpp"
#include "solvers/common/programs.hpp"

namespace kernsmith::imaging::detail {
namespace {

std::string_view signed_name(DType dtype) {
  const std::size_t size = size_of(dtype);
  if (is_floating(dtype)) return size == 4 ? "float" : "double";
  return size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long long";
}

}  // namespace

Macros::Macros(DType real) { number("KS_DOUBLE", int{real == DType::Float64}); }

Macros& Macros::number(std::string_view name, std::int64_t value) {
  text_ += fmt::format("#define {} {}\n", name, value);
  return *this;
}

Macros& Macros::type(std::string_view name, DType dtype) {
  const char* sign = is_unsigned_integer(dtype) ? "unsigned " : dtype == DType::Int8 ? "signed " : "";
  text_ += fmt::format("#define {} {}{}\n", name, sign, signed_name(dtype));
  return *this;
}

Macros& Macros::writes(DType dtype) {
  type("result_t", dtype);
  const bool is_unsigned = is_unsigned_integer(dtype);
  if (size_of(dtype) <= 4)
    text_ += fmt::format("#define result4_t {}{}4\n", is_unsigned ? "u" : "", signed_name(dtype));
  if (is_integer(dtype)) {
    const std::uint64_t highest = ~std::uint64_t{0} >> (64 - 8 * size_of(dtype) + (is_unsigned ? 0 : 1));
    text_ += fmt::format("#define KS_HIGHEST ((result_t){}ULL)\n#define KS_LOWEST ((result_t){})\n", highest,
                         is_unsigned ? "0" : "(-KS_HIGHEST - 1)");
  }
  return *this;
}

Kernel Macros::kernel(const std::string& name, const std::vector<std::string>& files, const Device& device) const {
  const bool is_gpu = solvers::takes_gpu_form(device);
  std::vector<std::string> paths{"imaging/kernels/pixels.h"};
  for (const std::string& file : files) paths.push_back("imaging/kernels/" + file);
  const std::string source = fmt::format("#define KS_GPU {:d}\n#define KS_WARPS {:d}\n{}{}", is_gpu,
                                         is_gpu && device.info().has_warps, text_, solvers::source_files(paths));
  return solvers::kept_program(source, "<kernsmith>/imaging").kernel(name, device);
}

Reals::Reals(const std::vector<double>& numbers, DType real) : bytes_(numbers.size() * size_of(real)) {
  const std::vector<float> singles(numbers.begin(), numbers.end());
  std::memcpy(bytes_.data(), real == DType::Float64 ? static_cast<const void*>(numbers.data()) : singles.data(),
              bytes_.size());
}

Geometry pixel_threads(std::int64_t width, std::int64_t rows, const Device& device) {
  return {.threads = {width, rows}, .block = solvers::takes_gpu_form(device) ? Dim3(32, 8) : Dim3(64, 4)};
}

}  // namespace kernsmith::imaging::detail

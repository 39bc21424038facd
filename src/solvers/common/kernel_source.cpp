#include "solvers/common/kernel_source.hpp"

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"
#include "solvers/common/programs.hpp"

namespace kernsmith::solvers {

KernelSource& KernelSource::define(std::string_view name, std::string_view text) {
  macros_ += fmt::format("#define {} {}\n", name, text);
  return *this;
}

KernelSource& KernelSource::type(std::string_view name, DType dtype) {
  const std::size_t size = size_of(dtype);
  if (is_floating(dtype)) return define(name, size == 4 ? "float" : "double");
  const std::string sign = is_unsigned_integer(dtype) ? "unsigned " : dtype == DType::Int8 ? "signed " : "";
  return define(name, sign + (size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long long"));
}

Kernel KernelSource::kernel(const std::string& name, const std::vector<std::string>& files,
                            const Device& device) const {
  const bool is_gpu = takes_gpu_form(device);
  std::vector<std::string> paths{"common/real.h"};
  for (const std::string& file : files)
    paths.push_back(file.find('/') == file.npos ? fmt::format("{}/kernels/{}", solver_, file) : file);
  const std::string source =
      fmt::format("#define KS_GPU {:d}\n#define KS_WARPS {:d}\n#define KS_DOUBLE {:d}\n{}{}", is_gpu,
                  is_gpu && device.info().has_warps, real_ == DType::Float64, macros_, source_files(paths));
  return kept_program(source, "<kernsmith>/" + solver_).kernel(name, device);
}

}  // namespace kernsmith::solvers

#include "solvers/common/kernel_source.hpp"

#include <kernsmith/reductions.hpp>

#include "base/errors.hpp"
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

int lane_count(DType real, const Device& device) {
  if (takes_gpu_form(device) || device.id() != "cpu") return 1;
  int bytes = 16;
#ifdef __x86_64__
  bytes = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
#endif
  return bytes / static_cast<int>(size_of(real));
}

int most_block_threads(const Device& device) {
  // OpenCL's drivers may hold a kernel to less than their device has.
  return static_cast<int>(std::min(device.info().max_block_threads, device.info().has_warps ? 1024U : 256U));
}

int team_size(const Device& device) { return takes_gpu_form(device) ? std::min(256, most_block_threads(device)) : 1; }

Geometry teams(std::int64_t count, const Device& device) { return {.grid = count, .block = team_size(device)}; }

DType widest_real(const Device& device) { return device.info().has_double ? DType::Float64 : DType::Float32; }

Array as_reals(const Array& values, std::string_view operation) {
  const DType type = values.dtype();
  if (is_complex(type)) fail<ArgumentError>("{}: the numbers are {}; expected real ones", operation, name_of(type));
  if (type == DType::Float32 || type == DType::Float64) return values;
  return values.astype(type == DType::Float16 ? DType::Float32 : widest_real(values.device()));
}

std::pair<std::string, double> first_marked(const Array& mask, const Array& values) {
  auto rest = argmax(mask).item<std::int64_t>();
  std::vector<Index> place;
  std::vector<std::string> words;
  for (int axis = values.ndim() - 1; axis >= 0; rest /= values.shape()[axis--]) {
    place.insert(place.begin(), rest % values.shape()[axis]);
    words.insert(words.begin(), std::to_string(rest % values.shape()[axis]));
  }
  return {"[" + join(words, ", ") + "]", values[place].item<double>()};
}

}  // namespace kernsmith::solvers

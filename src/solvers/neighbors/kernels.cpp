#include "solvers/neighbors/kernels.hpp"

#include "base/embedded.hpp"
#include "base/kernel_forms.hpp"
#include "solvers/common/programs.hpp"

namespace kernsmith::neighbors::detail {

const std::string& family_source() {
  static const std::string source = [] {
    const std::string folder = "neighbors/kernels/";
    std::string text = "{% macro preamble() %}{% raw %}\n";
    for (const char* header :
         {"numbers.h", "host.h", "rank.h", "tree.h", "distances.h", "walk.h", "candidates.h", "heap.h", "nearest.h"})
      text += solvers::source_files({folder + header});
    text += "{% endraw %}\n{{ preamble_of_user() if smoothing is defined }}\n{% endmacro %}\n";
    for (const char* part : {"order", "tree", "search", "lists", "nearest", "pairs"})
      text += embedded_file("solvers/" + folder + part + ".cu.j2", solver_files());
    return text;
  }();
  return source;
}

Values device_values(DType dtype, const Device& device) {
  const bool is_gpu = takes_gpu_form(device);
  return {{"KS_DOUBLE", int{dtype == DType::Float64}},
          {"KS_HAS_DOUBLE", int{device.info().has_float64}},
          {"KS_HAS_AVX", int{device.info().vector_bytes >= 32}},
          {"KS_GPU", int{is_gpu}},
          {"KS_WARPS", int{is_gpu && device.info().has_warps}}};
}

FamilyKernel built_in(const std::string& name, Values values, DType dtype, const Device& device) {
  static const auto& family = *new KernelFamily(family_source(), {.name = "<kernsmith>/neighbors"});
  values.merge(device_values(dtype, device));
  return family.kernel(name, values, dtype);
}

}  // namespace kernsmith::neighbors::detail

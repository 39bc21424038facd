#include <algorithm>

#include "source/dialect/opencl_kernel.hpp"
#include "source/prelude.hpp"

namespace kernsmith::source {
namespace {

// A kernel that is called as a function gets offsets of zero, and no limit on its threads.
void complete_calls(Declaration& caller, const KernelInfo& kernel) {
  Tokens& tokens = caller.tokens;
  for (std::size_t i = caller.body.begin; i < caller.body.end; ++i) {
    if (tokens[i] != kernel.symbol || at(tokens, i + 1) != "(") continue;
    std::string added;
    for (std::size_t j = 0; j < kernel.types.size(); ++j) {
      if ((kernel.types[j] & type_code::pointer) != 0 && !kernel.is_local[j]) added += ", 0";
    }
    if (kernel.block_rule == BlockRule::Any) {
      added += contains(tokens, caller.body, "KS_BEGIN")
                   ? ", ks_threads_x, ks_threads_y, ks_threads_z"
                   : ", get_global_size(0), get_global_size(1), get_global_size(2)";
    }
    const std::size_t close = closing(tokens, i + 1);
    if (!added.empty()) tokens[close - 1].text += added.substr(close == i + 2 ? 1 : 0);
  }
}

}  // namespace

void opencl_to_opencl(const Unit& unit) {
  Translation& translation = unit.translation;
  const TypeTable types(unit.declarations, Language::OpenCL);
  KernelInterfaces interfaces(unit, types);
  std::vector<const KernelInfo*> rewritten;
  for (Declaration& declaration : unit.declarations) {
    for (const KernelInfo* kernel : rewritten) complete_calls(declaration, *kernel);
    if (!declaration.is_kernel()) continue;
    const auto kernel = std::find_if(translation.kernels.begin(), translation.kernels.end(),
                                     [&](const KernelInfo& info) { return info.symbol == declaration.names[0]; });
    if (kernel == translation.kernels.end()) reject(declaration.tokens[0], "this is no valid head of a kernel");
    interfaces.rewrite(declaration, *kernel, {});
    rewritten.push_back(&*kernel);
  }
  emit_code(unit);
  interfaces.finish();
  translation.prelude = select_prelude("source/prelude/opencl_base.h", translation.names);
}

}  // namespace kernsmith::source

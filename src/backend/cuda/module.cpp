#include "backend/cuda/module.hpp"

#include <algorithm>

#include "backend/cuda/nvrtc.hpp"
#include "base/errors.hpp"

namespace kernsmith::backend::cuda {
namespace {

enum FunctionAttribute { MaxThreads = 0, StaticShared = 1, LocalBytes = 3, Registers = 4, MaxDynamicShared = 8 };

std::uint32_t attribute(const InContext& api, FunctionHandle function, FunctionAttribute which) {
  int value = 0;
  check(api->function_attribute(&value, which, function), "describe a kernel");
  return value;
}

class CudaModule final : public Module {
 public:
  CudaModule(const Context& context, const Image& image, std::size_t variables, std::size_t max_shared)
      : context_(context),
        symbols_(image.symbols),
        first_variable_(image.symbols.size() - variables),
        max_shared_(max_shared) {
    const InContext api(context_);
    const Result result = api->load_module(&handle_, image.code.data());
    // An invalid image, no code for this GPU, or code of a newer version.
    if (result == 200 || result == 209 || result == 222) {
      int version = 0;
      api->version(&version);
      fail<DeviceError>(
          "the driver, which is for CUDA {}.{}, cannot load what NVRTC {} compiled (CUDA error {}); "
          "update the driver, or name an older NVRTC with KERNSMITH_NVRTC",
          version / 1000, version % 1000 / 10, nvrtc_version(), result);
    }
    check(result, "load a program");
  }
  ~CudaModule() override { InContext(context_)->unload_module(handle_); }

  std::unique_ptr<Function> function(std::size_t index, const source::KernelInfo& kernel) override {
    const InContext api(context_);
    auto function = std::make_unique<CudaFunction>();
    function->context = &context_;
    function->stops_extra_threads = kernel.block_rule == source::BlockRule::Any;
    check(api->get_function(&function->handle, handle_, symbols_[index].c_str()), "find a kernel");
    if (!function->stops_extra_threads) {
      // More than 48 KiB of shared memory must be asked for.
      const auto room = static_cast<int>(max_shared_ - attribute(api, function->handle, StaticShared));
      check(api->set_function_attribute(function->handle, MaxDynamicShared, room), "allow a kernel its shared memory");
    }
    return function;
  }

  std::unique_ptr<Memory> variable(std::size_t index) override {
    auto memory = std::make_unique<Memory>();
    const char* symbol = symbols_[first_variable_ + index].c_str();
    check(InContext(context_)->get_global(&memory->address, nullptr, handle_, symbol), "find a variable");
    return memory;
  }

 private:
  const Context& context_;
  ModuleHandle handle_ = nullptr;
  std::vector<std::string> symbols_;
  std::size_t first_variable_;
  std::size_t max_shared_;
};

}  // namespace

KernelAttributes CudaFunction::attributes() const {
  const InContext api(*context);
  int grid = 0;
  int block = 0;
  check(api->best_block(&grid, &block, handle, nullptr, 0, 0), "describe a kernel");
  return {.registers = attribute(api, handle, Registers),
          .static_shared = attribute(api, handle, StaticShared),
          .local_memory = attribute(api, handle, LocalBytes),
          .max_block_threads = attribute(api, handle, MaxThreads),
          .best_block_threads = static_cast<std::uint32_t>(block)};
}

std::unique_ptr<Module> load_module(const Context& context, const Image& image, const source::Translation& translation,
                                    std::size_t max_shared) {
  return std::make_unique<CudaModule>(context, image, translation.variables.size(), max_shared);
}

}  // namespace kernsmith::backend::cuda

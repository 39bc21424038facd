#include "backend/opencl/module.hpp"

#include <algorithm>

namespace kernsmith::backend::opencl {
namespace {

class OpenclModule final : public Module {
 public:
  OpenclModule(const Context& context, const Image& image) : context_(context), symbols_(image.symbols) {
    const Driver& api = driver();
    const auto* binary = reinterpret_cast<const unsigned char*>(image.code.data());
    const std::size_t size = image.code.size();
    cl_int status = CL_SUCCESS;
    program_ = OwnedProgram(
        api.clCreateProgramWithBinary(context.handle, 1, &context.device, &size, &binary, nullptr, &status));
    check(status, "load a program");
    check(api.clBuildProgram(program_.get(), 1, &context.device, "", nullptr, nullptr), "load a program");
    for (const std::string& value : image.initial_values) {
      variables_.emplace_back(api.clCreateBuffer(context.handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, value.size(),
                                                 const_cast<char*>(value.data()), &status));
      check(status, "allocate a variable");
    }
  }

  std::unique_ptr<Function> function(std::size_t index, const source::KernelInfo& kernel) override {
    auto function = std::make_unique<OpenclFunction>();
    cl_int status = CL_SUCCESS;
    function->kernel = OwnedKernel(driver().clCreateKernel(program_.get(), symbols_[index].c_str(), &status));
    check(status, "find a kernel");
    function->device = context_.device;
    function->dynamic_shared = kernel.dynamic_shared;
    function->stops_extra_threads = kernel.block_rule == source::BlockRule::Any;
    for (const std::size_t variable : kernel.variables) function->variables.push_back(variables_[variable].get());
    return function;
  }

  std::unique_ptr<Memory> variable(std::size_t index) override {
    return std::make_unique<OpenclMemory>(variables_[index].get());
  }

 private:
  const Context& context_;
  std::vector<std::string> symbols_;
  OwnedProgram program_;
  std::vector<OwnedBuffer> variables_;
};

}  // namespace

KernelAttributes OpenclFunction::attributes() const {
  const auto ask = [&](cl_uint question) {
    return query<cl_ulong>(driver().clGetKernelWorkGroupInfo, question, kernel.get(), device);
  };
  const auto suggested = static_cast<std::uint32_t>(ask(CL_KERNEL_WORK_GROUP_SIZE));
  // NVIDIA's driver answers 256 for every kernel, and launches larger blocks where the registers allow it.
  const bool nvidia = device_info<std::string>(device, CL_DEVICE_VENDOR).starts_with("NVIDIA");
  return {.static_shared = ask(CL_KERNEL_LOCAL_MEM_SIZE),
          .local_memory = ask(CL_KERNEL_PRIVATE_MEM_SIZE),
          .max_block_threads =
              nvidia ? static_cast<std::uint32_t>(device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE))
                     : suggested,
          .best_block_threads = std::min(suggested, 256U)};
}

std::unique_ptr<Module> load_module(const Context& context, const Image& image, const source::Translation&) {
  return std::make_unique<OpenclModule>(context, image);
}

}  // namespace kernsmith::backend::opencl

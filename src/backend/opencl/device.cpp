#include "backend/opencl/device.hpp"

#include <algorithm>
#include <csignal>

#include "backend/opencl/compiler.hpp"
#include "backend/opencl/libraries.hpp"
#include "backend/opencl/module.hpp"
#include "backend/opencl/stream.hpp"
#include "base/errors.hpp"
#include "base/faults.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::opencl {
namespace {

bool is_gpu(cl_device_id device) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

// GPUs first: the loader often lists a CPU driver before them.
// When PoCL starts, its LLVM takes over Ctrl-C, the faults and more, and at the first signal puts back what it found,
// whatever has been installed since. PoCL needs only its own handler of SIGFPE.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers() {
    for (std::size_t signal = 1; signal < before_.size(); ++signal) sigaction(signal, nullptr, &before_[signal]);
  }
  KeptSignalHandlers(const KeptSignalHandlers&) = delete;
  KeptSignalHandlers& operator=(const KeptSignalHandlers&) = delete;
  ~KeptSignalHandlers() {
    for (std::size_t signal = 1; signal < before_.size(); ++signal) {
      struct sigaction now{};
      sigaction(signal, nullptr, &now);
      if (signal != SIGFPE && now.sa_handler != before_[signal].sa_handler)
        sigaction(signal, &before_[signal], nullptr);
    }
  }

 private:
  std::array<struct sigaction, 32> before_{};
};

std::vector<cl_device_id> find_devices() {
  std::array<cl_platform_id, 32> platforms{};
  cl_uint platform_count = 0;
  if (driver().clGetPlatformIDs(platforms.size(), platforms.data(), &platform_count) != CL_SUCCESS ||
      platform_count == 0) {
    throw DeviceError("no OpenCL driver is installed");
  }
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : std::span(platforms).first(std::min<std::size_t>(platform_count, platforms.size()))) {
    cl_uint count = 0;
    if (driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    devices.resize(devices.size() + count);
    driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr);
  }
  std::stable_partition(devices.begin(), devices.end(), is_gpu);
  return devices;
}

DeviceInfo info_of(cl_device_id device) {
  auto* const platform = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  const auto extensions = device_info<std::string>(device, CL_DEVICE_EXTENSIONS);
  const auto block = device_info<std::array<std::size_t, 3>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return {
      .name = std::string(trim(device_info<std::string>(device, CL_DEVICE_NAME))),
      .architecture = query<std::string>(driver().clGetPlatformInfo, CL_PLATFORM_NAME, platform),
      .driver = device_info<std::string>(device, CL_DRIVER_VERSION),
      .is_gpu = is_gpu(device),
      .has_float64 = extensions.find("cl_khr_fp64") != std::string::npos,
      .has_float16 = extensions.find("cl_khr_fp16") != std::string::npos,
      .has_addresses = false,
      .shares_host_memory = device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE,
      .memory = device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation = device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .max_shared = device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .compute_units = device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .max_block_threads = static_cast<std::uint32_t>(device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .max_block = {block[0], block[1], block[2]},
      .has_warps = false};
}

// A mapped buffer that the driver allocated on the host is how OpenCL offers pinned memory.
struct MappedMemory final : PinnedMemory {
  MappedMemory(const Context& owner, OwnedBuffer mapped) : context(owner), buffer(std::move(mapped)) {}
  ~MappedMemory() override {
    if (data == nullptr || is_exiting()) return;
    driver().clEnqueueUnmapMemObject(context.service, buffer.get(), data, 0, nullptr, nullptr);
    driver().clFinish(context.service);
  }

  const Context& context;
  OwnedBuffer buffer;
};

class OpenclDevice final : public Device {
 public:
  OpenclDevice(const DeviceInfo& info, cl_device_id device) : context_{.device = device} {
    cl_int status = CL_SUCCESS;
    context_.handle = driver().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "open the device");
    context_.service = driver().clCreateCommandQueue(context_.handle, device, 0, &status);
    check(status, "open the device");
    compiler = make_compiler(context_, info);
    gemm_reach = INT32_MAX / 2;  // CLBlast indexes with int, also in padded copies.
    if (!info.is_gpu) {
      explain_foreign_faults(
          "pocl",
          "kernsmith: a kernel touched an invalid address on an OpenCL device that runs inside this process, "
          "or that driver's compiler crashed. The process cannot go on. On the cpu device, a kernel's fault is an "
          "ordinary error.\n");
    }
  }

  std::unique_ptr<Module> load(const Image& image, const source::Translation& translation) override {
    return load_module(context_, image, translation);
  }

  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    OwnedBuffer buffer = create_buffer(CL_MEM_READ_WRITE, bytes);
    return buffer.get() != nullptr ? std::make_unique<OpenclMemory>(std::move(buffer)) : nullptr;
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    auto memory =
        std::make_unique<MappedMemory>(context_, create_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes));
    if (memory->buffer.get() == nullptr) return nullptr;
    memory->data = static_cast<std::byte*>(driver().clEnqueueMapBuffer(context_.service, memory->buffer.get(), CL_TRUE,
                                                                       CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                                                       nullptr, nullptr));
    return memory->data != nullptr ? std::move(memory) : nullptr;
  }

  std::unique_ptr<Stream> create_stream() override { return make_stream(context_); }
  bool offers_gemm() const override { return has_gemm(); }

 private:
  OwnedBuffer create_buffer(cl_mem_flags flags, std::size_t bytes) const {
    cl_int status = CL_SUCCESS;
    OwnedBuffer buffer(driver().clCreateBuffer(context_.handle, flags, bytes, nullptr, &status));
    if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_HOST_MEMORY &&
        status != CL_INVALID_BUFFER_SIZE) {
      check(status, "allocate memory");
    }
    return buffer;
  }

  Context context_;
};

}  // namespace

std::vector<DeviceInfo> list() {
  const KeptSignalHandlers kept;
  const std::vector<cl_device_id> devices = find_devices();
  std::vector<DeviceInfo> infos(devices.size());
  std::transform(devices.begin(), devices.end(), infos.begin(), info_of);
  return infos;
}

std::unique_ptr<Device> open(const DeviceInfo& info, int index) {
  return std::make_unique<OpenclDevice>(info, find_devices().at(index));
}

}  // namespace kernsmith::backend::opencl

#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>
#include <string_view>

#include "base/process.hpp"

namespace kernsmith::backend::opencl {

#define KERNSMITH_OPENCL_DRIVER(X) \
  X(clGetPlatformIDs)              \
  X(clGetPlatformInfo)             \
  X(clGetDeviceIDs)                \
  X(clGetDeviceInfo)               \
  X(clCreateContext)               \
  X(clCreateCommandQueue)          \
  X(clReleaseCommandQueue)         \
  X(clFlush)                       \
  X(clFinish)                      \
  X(clCreateBuffer)                \
  X(clCreateSubBuffer)             \
  X(clReleaseMemObject)            \
  X(clCreateProgramWithSource)     \
  X(clCreateProgramWithBinary)     \
  X(clBuildProgram)                \
  X(clGetProgramBuildInfo)         \
  X(clGetProgramInfo)              \
  X(clReleaseProgram)              \
  X(clCreateKernel)                \
  X(clReleaseKernel)               \
  X(clSetKernelArg)                \
  X(clGetKernelWorkGroupInfo)      \
  X(clEnqueueNDRangeKernel)        \
  X(clEnqueueCopyBuffer)           \
  X(clEnqueueFillBuffer)           \
  X(clEnqueueWriteBuffer)          \
  X(clEnqueueReadBuffer)           \
  X(clEnqueueMapBuffer)            \
  X(clEnqueueUnmapMemObject)       \
  X(clEnqueueMarkerWithWaitList)   \
  X(clEnqueueBarrierWithWaitList)  \
  X(clWaitForEvents)               \
  X(clGetEventInfo)                \
  X(clGetEventProfilingInfo)       \
  X(clReleaseEvent)

struct Driver {
#define KERNSMITH_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  KERNSMITH_OPENCL_DRIVER(KERNSMITH_DECLARE)
#undef KERNSMITH_DECLARE
};

/// Opens the OpenCL loader at the first call. Throws DeviceError if there is none.
const Driver& driver();

[[noreturn]] void throw_error(cl_int status, std::string_view operation);

inline void check(cl_int status, std::string_view operation) {
  if (status != CL_SUCCESS) [[unlikely]]
    throw_error(status, operation);
}

/// Owns one reference to an OpenCL object. Once the process exits it leaks that, since the driver may be gone.
template <class T, auto Release>
class Owned {
 public:
  explicit Owned(T handle = nullptr) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(other.handle_) { other.handle_ = nullptr; }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr && !is_exiting()) (driver().*Release)(handle_);
  }

  const T& get() const { return handle_; }

 private:
  T handle_;
};

using OwnedBuffer = Owned<cl_mem, &Driver::clReleaseMemObject>;
using OwnedEvent = Owned<cl_event, &Driver::clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, &Driver::clReleaseKernel>;
using OwnedProgram = Owned<cl_program, &Driver::clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, &Driver::clReleaseCommandQueue>;

/// One device with its context.
struct Context {
  cl_device_id device = nullptr;
  cl_context handle = nullptr;
  cl_command_queue service = nullptr;  ///< For probes and mapping, apart from the user's work.
};

/// The answer to one of OpenCL's clGet...Info calls; a default T if the driver does not know the question.
template <class T, class Query, class... Subject>
T query(Query function, cl_uint question, Subject... subject) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    if (function(subject..., question, 0, nullptr, &size) != CL_SUCCESS) return value;
    value.resize(size);
    function(subject..., question, size, value.data(), nullptr);
    while (!value.empty() && value.back() == '\0') value.pop_back();
  } else {
    function(subject..., question, sizeof value, &value, nullptr);  // NOLINT(bugprone-sizeof-expression)
  }
  return value;
}

template <class T>
T device_info(cl_device_id device, cl_uint question) {
  return query<T>(driver().clGetDeviceInfo, question, device);
}

}  // namespace kernsmith::backend::opencl

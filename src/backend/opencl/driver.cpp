#include "backend/opencl/driver.hpp"

#include <cstdlib>

#include "base/errors.hpp"
#include "base/library.hpp"

namespace kernsmith::backend::opencl {
namespace {

Driver load() {
  const Library library("libOpenCL.so.1");
  Driver api{};
#define KERNSMITH_BIND(name) library.bind(api.name, #name);
  KERNSMITH_OPENCL_DRIVER(KERNSMITH_BIND)
#undef KERNSMITH_BIND
  // Some loaders cut this list up where it stands, and child processes would then find only its first driver.
  char* drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers != nullptr ? drivers : "";
  cl_uint platforms = 0;
  api.clGetPlatformIDs(0, nullptr, &platforms);
  if (drivers != nullptr && whole != drivers) whole.copy(drivers, whole.size());
  return api;
}

const char* describe(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_INVALID_BINARY: return "the driver refuses the binary";
    case CL_INVALID_BUILD_OPTIONS: return "the driver refuses a compiler option";
    case CL_INVALID_ARG_SIZE: return "an argument has the wrong size";
    case CL_INVALID_WORK_GROUP_SIZE: return "the driver refuses the block size";
    case CL_INVALID_GLOBAL_WORK_SIZE: return "the driver refuses the number of threads";
    default: return "the driver failed";
  }
}

}  // namespace

const Driver& driver() {
  static const Driver api = load();
  return api;
}

void throw_error(cl_int status, std::string_view operation) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    fail<OutOfMemoryError>("cannot {}: out of memory (OpenCL error {})", operation, status);
  }
  // OpenCL has no code for a fault. These are what drivers answer after one; -9999 is NVIDIA's.
  if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_COMMAND_QUEUE || status == -9999 ||
      status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    fail<KernelFaultError>(
        "it touched an invalid address, or ran out of resources (OpenCL error {}); "
        "the device may be unusable in this process",
        status);
  }
  fail<DeviceError>("cannot {}: {} (OpenCL error {})", operation, describe(status), status);
}

}  // namespace kernsmith::backend::opencl

// Stands in for libcuda.so.1: a driver for CUDA 11.4 that loads no module, and allocates only in its own context.
#include "backend/cuda/driver.hpp"

namespace {

using kernsmith::backend::cuda::Address;

int own_context;
thread_local void* current = nullptr;

template <class T>
int answer(T* place, T value) {
  *place = value;
  return 0;
}

}  // namespace

extern "C" {

int cuDriverGetVersion(int* version) { return answer(version, 11040); }
int cuGetErrorString(int, const char** text) { return answer<const char*>(text, "stand-in error"); }
int cuDeviceGetCount(int* count) { return answer(count, 1); }
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return answer<std::size_t>(bytes, 1 << 30); }
int cuDeviceGetAttribute(int* value, int which, int) { return answer(value, which == 75 ? 8 : which == 76 ? 0 : 1024); }
int cuDevicePrimaryCtxRetain(void** context, int) { return answer<void*>(context, &own_context); }
int cuCtxGetCurrent(void** context) { return answer(context, current); }
int cuCtxSetCurrent(void* context) { return answer(&current, context); }
int cuModuleLoadData(void**, const void*) { return 222; }
int cuMemAlloc_v2(Address* address, std::size_t) {
  return current == &own_context ? answer<Address>(address, 256) : 201;
}
}

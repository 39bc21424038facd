#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kernsmith::backend::cuda {

/// The driver's own types, declared here so that building needs no SDK.
using Result = int;
using Address = std::uint64_t;
using ContextHandle = struct CUctx_st*;
using ModuleHandle = struct CUmod_st*;
using FunctionHandle = struct CUfunc_st*;
using StreamHandle = struct CUstream_st*;
using ArrayHandle = struct CUarray_st*;
using EventHandle = struct CUevent_st*;
using GraphHandle = struct CUgraph_st*;
using NodeHandle = struct CUgraphNode_st*;
using ExecutableHandle = struct CUgraphExec_st*;

/// A copy of up to three axes, between any kinds of memory.
struct BoxCopy {
  enum MemoryType { InHost = 1, InDevice, InArray };
  struct Side {
    std::size_t x, y, z, level;
    int memory_type;
    const void* host;
    Address device;
    ArrayHandle array;
    void* reserved;
    std::size_t pitch, height;
  };

  Side from, to;
  std::size_t width_bytes, height, depth;
};

struct LaunchConfig {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared;
  StreamHandle stream;
  void* attributes = nullptr;
  unsigned attribute_count = 0;
};

constexpr Result invalid_value = 1;
constexpr Result out_of_memory = 2;
constexpr Result not_ready = 600;

/// Each entry point: our name for it, the version of the symbol that has this signature, and its parameters.
#define KERNSMITH_CUDA_DRIVER(X)                                                                                  \
  X(init, cuInit, unsigned)                                                                                       \
  X(version, cuDriverGetVersion, int*)                                                                            \
  X(error_string, cuGetErrorString, Result, const char**)                                                         \
  X(device_count, cuDeviceGetCount, int*)                                                                         \
  X(device, cuDeviceGet, int*, int)                                                                               \
  X(device_name, cuDeviceGetName, char*, int, int)                                                                \
  X(device_memory, cuDeviceTotalMem_v2, std::size_t*, int)                                                        \
  X(device_attribute, cuDeviceGetAttribute, int*, int, int)                                                       \
  X(retain_context, cuDevicePrimaryCtxRetain, ContextHandle*, int)                                                \
  X(get_context, cuCtxGetCurrent, ContextHandle*)                                                                 \
  X(set_context, cuCtxSetCurrent, ContextHandle)                                                                  \
  X(synchronize_context, cuCtxSynchronize)                                                                        \
  X(memory_state, cuMemGetInfo_v2, std::size_t*, std::size_t*)                                                    \
  X(pointer_attribute, cuPointerGetAttribute, void*, int, Address)                                                \
  X(load_module, cuModuleLoadData, ModuleHandle*, const void*)                                                    \
  X(unload_module, cuModuleUnload, ModuleHandle)                                                                  \
  X(get_function, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)                                \
  X(get_global, cuModuleGetGlobal_v2, Address*, std::size_t*, ModuleHandle, const char*)                          \
  X(function_attribute, cuFuncGetAttribute, int*, int, FunctionHandle)                                            \
  X(set_function_attribute, cuFuncSetAttribute, FunctionHandle, int, int)                                         \
  X(best_block, cuOccupancyMaxPotentialBlockSize, int*, int*, FunctionHandle, void*, std::size_t, int)            \
  X(launch, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    StreamHandle, void**, void**)                                                                                 \
  X(allocate, cuMemAlloc_v2, Address*, std::size_t)                                                               \
  X(free, cuMemFree_v2, Address)                                                                                  \
  X(allocate_host, cuMemHostAlloc, void**, std::size_t, unsigned)                                                 \
  X(free_host, cuMemFreeHost, void*)                                                                              \
  X(copy, cuMemcpyDtoDAsync_v2, Address, Address, std::size_t, StreamHandle)                                      \
  X(upload, cuMemcpyHtoDAsync_v2, Address, const void*, std::size_t, StreamHandle)                                \
  X(download, cuMemcpyDtoHAsync_v2, void*, Address, std::size_t, StreamHandle)                                    \
  X(fill8, cuMemsetD8Async, Address, unsigned char, std::size_t, StreamHandle)                                    \
  X(fill16, cuMemsetD16Async, Address, unsigned short, std::size_t, StreamHandle)                                 \
  X(fill32, cuMemsetD32Async, Address, unsigned, std::size_t, StreamHandle)                                       \
  X(create_array, cuArray3DCreate_v2, ArrayHandle*, const void*)                                                  \
  X(destroy_array, cuArrayDestroy, ArrayHandle)                                                                   \
  X(create_sampler, cuTexObjectCreate, std::uint64_t*, const void*, const void*, const void*)                     \
  X(destroy_sampler, cuTexObjectDestroy, std::uint64_t)                                                           \
  X(create_surface, cuSurfObjectCreate, std::uint64_t*, const void*)                                              \
  X(destroy_surface, cuSurfObjectDestroy, std::uint64_t)                                                          \
  X(copy_box, cuMemcpy3DAsync_v2, const BoxCopy*, StreamHandle)                                                   \
  X(create_stream, cuStreamCreate, StreamHandle*, unsigned)                                                       \
  X(destroy_stream, cuStreamDestroy_v2, StreamHandle)                                                             \
  X(synchronize_stream, cuStreamSynchronize, StreamHandle)                                                        \
  X(query_stream, cuStreamQuery, StreamHandle)                                                                    \
  X(stream_wait, cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                                          \
  X(create_event, cuEventCreate, EventHandle*, unsigned)                                                          \
  X(destroy_event, cuEventDestroy_v2, EventHandle)                                                                \
  X(record_event, cuEventRecord, EventHandle, StreamHandle)                                                       \
  X(query_event, cuEventQuery, EventHandle)                                                                       \
  X(synchronize_event, cuEventSynchronize, EventHandle)                                                           \
  X(elapsed, cuEventElapsedTime, float*, EventHandle, EventHandle)                                                \
  X(create_graph, cuGraphCreate, GraphHandle*, unsigned)                                                          \
  X(destroy_graph, cuGraphDestroy, GraphHandle)                                                                   \
  X(add_launch, cuGraphAddKernelNode, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t, const void*)      \
  X(add_copy, cuGraphAddMemcpyNode, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t, const BoxCopy*,     \
    ContextHandle)                                                                                                \
  X(add_fill, cuGraphAddMemsetNode, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t, const void*,        \
    ContextHandle)                                                                                                \
  X(add_graph, cuGraphAddChildGraphNode, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t, GraphHandle)   \
  X(instantiate, cuGraphInstantiateWithFlags, ExecutableHandle*, GraphHandle, unsigned long long)                 \
  X(destroy_executable, cuGraphExecDestroy, ExecutableHandle)                                                     \
  X(update_launch, cuGraphExecKernelNodeSetParams, ExecutableHandle, NodeHandle, const void*)                     \
  X(replay, cuGraphLaunch, ExecutableHandle, StreamHandle)                                                        \
  X(begin_capture, cuStreamBeginCapture_v2, StreamHandle, int)                                                    \
  X(end_capture, cuStreamEndCapture, StreamHandle, GraphHandle*)

struct Driver {
#define KERNSMITH_DECLARE(name, symbol, ...) Result (*name)(__VA_ARGS__);  // NOLINT(bugprone-macro-parentheses)
  KERNSMITH_CUDA_DRIVER(KERNSMITH_DECLARE)
#undef KERNSMITH_DECLARE
  /// cuLaunchKernelEx, which takes 2% less time than `launch`. Null before CUDA 11.8.
  Result (*launch_configured)(const LaunchConfig*, FunctionHandle, void**, void**);
};

/// Loads and initializes the driver at the first call. Throws DeviceError if there is none, or no device.
const Driver& driver();

[[noreturn]] void throw_error(Result result, std::string_view operation);

inline void check(Result result, std::string_view operation) {
  if (result != 0) [[unlikely]]
    throw_error(result, operation);
}

/// A device's primary context, which other libraries in the process share.
struct Context {
  ContextHandle handle = nullptr;
  int ordinal = 0;
};

/// Makes a context current while it lives, and then puts the caller's back.
class InContext {
 public:
  explicit InContext(const Context& context);
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext();

  const Driver* operator->() const { return &driver_; }

 private:
  const Driver& driver_;
  ContextHandle previous_ = nullptr;
  bool restore_ = false;
};

}  // namespace kernsmith::backend::cuda

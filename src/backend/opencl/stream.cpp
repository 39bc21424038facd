#include "backend/opencl/stream.hpp"

#include <algorithm>

#include "backend/opencl/libraries.hpp"
#include "backend/opencl/module.hpp"

namespace kernsmith::backend::opencl {
namespace {

cl_mem buffer(Region region) {
  return region.memory != nullptr ? static_cast<const OpenclMemory*>(region.memory)->handle : nullptr;
}

constexpr std::size_t piece = std::size_t{1} << 30;

// NVIDIA's driver takes the size of a fill modulo 2^32, and reports success. No call is trusted with that much.
template <class Enqueue>
void in_pieces(std::size_t bytes, std::string_view operation, Enqueue enqueue) {
  for (std::size_t done = 0; done < bytes; done += piece)
    check(enqueue(done, std::min(piece, bytes - done)), operation);
}

struct OpenclEvent final : Event {
  explicit OpenclEvent(cl_event event) : handle(event) {}

  void wait() const override { check(driver().clWaitForEvents(1, &handle.get()), "wait for an event"); }

  bool is_done() const override {
    const auto status = query<cl_int>(driver().clGetEventInfo, CL_EVENT_COMMAND_EXECUTION_STATUS, handle.get());
    check(std::min(status, CL_SUCCESS), "query an event");
    return status == CL_COMPLETE;
  }

  double seconds_since(const Event& start) const override {
    return static_cast<double>(nanoseconds() - static_cast<const OpenclEvent&>(start).nanoseconds()) / 1e9;
  }

  std::int64_t nanoseconds() const {
    return query<cl_long>(driver().clGetEventProfilingInfo, CL_PROFILING_COMMAND_END, handle.get());
  }

  OwnedEvent handle;
};

class OpenclStream final : public Stream {
 public:
  explicit OpenclStream(const Context& context) {
    cl_int status = CL_SUCCESS;
    queue_ = OwnedQueue(api_.clCreateCommandQueue(context.handle, context.device, CL_QUEUE_PROFILING_ENABLE, &status));
    check(status, "make a queue");
  }

  void launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments) override {
    const auto& kernel = static_cast<const OpenclFunction&>(function);
    const std::lock_guard lock(kernel.arguments_mutex);
    cl_uint next = 0;
    const auto set = [&](std::size_t size, const void* value) {
      check(api_.clSetKernelArg(kernel.kernel.get(), next++, size, value), "pass an argument");
    };
    for (const Argument& argument : arguments) {
      cl_mem memory = buffer(argument.region);
      if (argument.kind == Argument::Pointer) set(sizeof(cl_mem), &memory);
      if (argument.kind == Argument::Bytes) set(argument.size, argument.bytes);
      if (argument.kind == Argument::Local) set(std::max<std::size_t>(argument.size, 1), nullptr);
    }
    for (const Argument& argument : arguments) {
      if (argument.kind == Argument::Pointer) set(sizeof(cl_ulong), &argument.region.offset);
    }
    for (const cl_mem& variable : kernel.variables) set(sizeof(cl_mem), &variable);
    if (kernel.dynamic_shared) set(std::max<std::size_t>(shape.shared, 16), nullptr);
    std::array<std::size_t, 3> global{};
    std::array<std::size_t, 3> local{};
    for (int axis = 0; axis < 3; ++axis) {
      if (kernel.stops_extra_threads) set(sizeof(cl_ulong), &shape.threads[axis]);
      local[axis] = shape.block[axis];
      global[axis] = local[axis] * shape.grid[axis];
    }
    const cl_uint dimensions = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
    check(api_.clEnqueueNDRangeKernel(queue_.get(), kernel.kernel.get(), dimensions, nullptr, global.data(),
                                      local.data(), 0, nullptr, nullptr),
          "launch a kernel");
  }

  void copy(Region to, Region from, std::size_t bytes) override {
    in_pieces(bytes, "copy memory", [&](std::size_t at, std::size_t size) {
      return api_.clEnqueueCopyBuffer(queue_.get(), buffer(from), buffer(to), from.offset + at, to.offset + at, size, 0,
                                      nullptr, nullptr);
    });
  }

  void fill(Region to, std::size_t bytes, std::span<const std::byte> pattern) override {
    in_pieces(bytes, "fill memory", [&](std::size_t at, std::size_t size) {
      // NVIDIA's driver faults on a fill that starts far into its buffer, so that one gets a buffer of its own.
      const std::size_t offset = (to.offset + at) % piece;
      const cl_buffer_region part{to.offset + at - offset, offset + size};
      cl_int status = CL_SUCCESS;
      const OwnedBuffer nearer(
          part.origin == 0 ? nullptr
                           : api_.clCreateSubBuffer(buffer(to), 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status));
      if (status != CL_SUCCESS) return status;
      return api_.clEnqueueFillBuffer(queue_.get(), part.origin == 0 ? buffer(to) : nearer.get(), pattern.data(),
                                      pattern.size(), offset, size, 0, nullptr, nullptr);
    });
  }

  void upload(Region to, const void* from, std::size_t bytes, bool pinned) override {
    in_pieces(bytes, "upload data", [&](std::size_t at, std::size_t size) {
      return api_.clEnqueueWriteBuffer(queue_.get(), buffer(to), !pinned, to.offset + at, size,
                                       static_cast<const std::byte*>(from) + at, 0, nullptr, nullptr);
    });
  }

  void download(void* to, Region from, std::size_t bytes, bool pinned) override {
    in_pieces(bytes, "download data", [&](std::size_t at, std::size_t size) {
      return api_.clEnqueueReadBuffer(queue_.get(), buffer(from), !pinned, from.offset + at, size,
                                      static_cast<std::byte*>(to) + at, 0, nullptr, nullptr);
    });
  }

  void gemm(const Gemm& gemm) override {
    // Some of CLBlast's kernels multiply the old content by zero, which would keep a NaN.
    constexpr std::byte zero{};
    fill(gemm.c, gemm.batch * gemm.m * gemm.n * size_of(gemm.dtype), {&zero, 1});
    run_gemm(queue_.get(), gemm);
  }

  std::unique_ptr<Event> record(bool) override {
    cl_event handle = nullptr;
    check(api_.clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &handle), "record an event");
    auto event = std::make_unique<OpenclEvent>(handle);
    // Another queue may wait only for work that has been flushed.
    check(api_.clFlush(queue_.get()), "record an event");
    return event;
  }

  void wait(const Event& event) override {
    const cl_event& handle = static_cast<const OpenclEvent&>(event).handle.get();
    check(api_.clEnqueueBarrierWithWaitList(queue_.get(), 1, &handle, nullptr), "order two queues");
  }

  void synchronize() override { check(api_.clFinish(queue_.get()), "wait for a queue"); }

 private:
  const Driver& api_ = driver();
  OwnedQueue queue_;
};

}  // namespace

std::unique_ptr<Stream> make_stream(const Context& context) { return std::make_unique<OpenclStream>(context); }

}  // namespace kernsmith::backend::opencl

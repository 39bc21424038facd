#pragma once

#include <mutex>

#include "backend/backend.hpp"
#include "backend/opencl/driver.hpp"

namespace kernsmith::backend::opencl {

struct OpenclMemory final : Memory {
  explicit OpenclMemory(cl_mem borrowed) : handle(borrowed) {}
  explicit OpenclMemory(OwnedBuffer buffer) : handle(buffer.get()), owner(std::move(buffer)) {}

  cl_mem handle;
  OwnedBuffer owner;
};

/// See source::KernelInfo for the parameters that follow the kernel's own.
struct OpenclFunction final : Function {
  cl_device_id device = nullptr;
  OwnedKernel kernel;
  /// The arguments are a part of the kernel object, from their setting until the launch is enqueued.
  mutable std::mutex arguments_mutex;
  std::vector<cl_mem> variables;
  bool dynamic_shared = false;
  bool stops_extra_threads = false;

  KernelAttributes attributes() const override;
};

std::unique_ptr<Module> load_module(const Context& context, const Image& image, const source::Translation& translation);

}  // namespace kernsmith::backend::opencl

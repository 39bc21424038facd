#pragma once

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace kernsmith::backend::cuda {

struct CudaFunction final : Function {
  const Context* context = nullptr;
  FunctionHandle handle = nullptr;
  bool stops_extra_threads = false;

  KernelAttributes attributes() const override;
};

std::unique_ptr<Module> load_module(const Context& context, const Image& image, const source::Translation& translation,
                                    std::size_t max_shared);

}  // namespace kernsmith::backend::cuda

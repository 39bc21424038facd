#pragma once

#include "backend/cuda/module.hpp"
#include "base/small_buffer.hpp"

namespace kernsmith::backend::cuda {

/// A launch as the driver takes it. It points into `arguments`.
class KernelCall {
 public:
  [[gnu::always_inline]] KernelCall(const Function& kernel, const LaunchShape& shape,
                                    std::span<const Argument> arguments)
      : function(static_cast<const CudaFunction&>(kernel).handle),
        shared(static_cast<const CudaFunction&>(kernel).stops_extra_threads ? extra_threads(shape) : shape.shared),
        addresses_(arguments.size()),
        values_(arguments.size()) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Argument& argument = arguments[i];
      addresses_[i] = argument.kind == Argument::Local ? argument.region.offset : argument.region.address();
      values_[i] = argument.kind == Argument::Bytes ? const_cast<void*>(argument.bytes) : &addresses_[i];
    }
  }

  void** values() const { return values_.data(); }

  FunctionHandle function;
  unsigned shared;

 private:
  // How many threads of the last block on each axis are past the end, packed as prelude/threads.h reads it.
  static unsigned extra_threads(const LaunchShape& shape) {
    const auto extra = [&](int axis) {
      return shape.grid[axis] * shape.block[axis] - static_cast<unsigned>(shape.threads[axis]);
    };
    return (extra(2) * shape.block[1] + extra(1)) * shape.block[0] + extra(0);
  }

  SmallBuffer<Address> addresses_;
  mutable SmallBuffer<void*> values_;
};

}  // namespace kernsmith::backend::cuda

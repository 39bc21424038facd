#pragma once

#include "backend/cuda/libraries.hpp"

namespace kernsmith::backend::cuda {

/// Makes the graphs of one device, and holds what they share.
class GraphMaker {
 public:
  explicit GraphMaker(const Context& owner) : context(owner) {}

  /// Null for a loop if the driver is older than CUDA 12.4.
  std::unique_ptr<Graph> make(const Graph::Loop* loop);

  /// A graph of a library's launches, which the caller destroys. It needs what is added to `kept`.
  GraphHandle capture(const Gemm& gemm);
  GraphHandle capture(const Fft& fft, std::vector<std::shared_ptr<void>>& kept);

  /// The kernel that ends each pass of a loop.
  FunctionHandle loop_test();

  const Context& context;

 private:
  StreamHandle stream();

  std::mutex mutex_;
  StreamHandle stream_ = nullptr;
  StreamLibraries libraries_{true};
  FunctionHandle loop_test_ = nullptr;
};

ExecutableHandle executable_of(const Graph& graph);

}  // namespace kernsmith::backend::cuda

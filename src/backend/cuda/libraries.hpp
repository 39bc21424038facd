#pragma once

#include <list>
#include <mutex>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

/// cuBLAS and cuFFT.
namespace kernsmith::backend::cuda {

bool has_gemm();
bool has_fft();

/// What the libraries keep for one stream. The caller makes its context current. Streams last as long as the process.
class StreamLibraries {
 public:
  explicit StreamLibraries(bool for_graphs = false) : for_graphs_(for_graphs) {}

  void gemm(StreamHandle stream, const Gemm& gemm);
  void fft(StreamHandle stream, const Fft& fft);

  /// These do beforehand what a call cannot do while it is captured. The result keeps the transform's memory.
  void prepare_gemm(StreamHandle stream);
  std::shared_ptr<int> prepare_fft(StreamHandle stream, const Fft& fft);

 private:
  struct Plan {
    Shape key;
    std::shared_ptr<int> handle;
    std::size_t workspace;
  };

  const bool for_graphs_;
  std::recursive_mutex mutex_;
  void* blas_ = nullptr;
  Address workspace_ = 0;
  std::list<Plan> plans_;  ///< The last used first.
};

}  // namespace kernsmith::backend::cuda

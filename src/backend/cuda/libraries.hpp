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
  void gemm(StreamHandle stream, const Gemm& gemm);
  void fft(StreamHandle stream, const Fft& fft);

 private:
  struct Plan {
    Shape key;
    int handle;
    std::size_t workspace;
  };

  int plan_for(StreamHandle stream, const Fft& fft);

  std::mutex mutex_;
  void* blas_ = nullptr;
  std::list<Plan> plans_;  ///< The last used first.
};

}  // namespace kernsmith::backend::cuda

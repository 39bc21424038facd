#include "backend/cuda/libraries.hpp"

#include <algorithm>

#include "backend/cuda/nvrtc.hpp"
#include "base/library.hpp"

namespace kernsmith::backend::cuda {
namespace {

struct Blas {
  int (*create)(void**);
  int (*set_stream)(void*, StreamHandle);
  int (*set_workspace)(void*, Address, std::size_t);
  int (*products)(void*, int, int, int, int, int, const void*, Address, int, int, long long, Address, int, int,
                  long long, const void*, Address, int, int, long long, int, int, int);
};

struct Transforms {
  int (*create)(int*);
  int (*destroy)(int);
  int (*set_stream)(int, StreamHandle);
  int (*plan)(int, int, std::int64_t*, void*, long long, long long, void*, long long, long long, int, long long,
              std::size_t*);
  int (*run)(int, Address, Address, int);
};

// The toolkit that NVRTC is from comes first.
std::vector<std::string> candidates(std::string_view name, std::initializer_list<int> versions) {
  const std::string& nvrtc = toolkit().library;
  std::vector<std::string> paths;
  for (const std::string& folder : {nvrtc.substr(0, nvrtc.rfind('/') + 1), std::string()}) {
    for (const int version : versions) paths.push_back(fmt::format("{}lib{}.so.{}", folder, name, version));
  }
  return paths;
}

const Blas* blas() {
  static const Blas* const opened =
      open_optional<Blas>(candidates("cublas", {13, 12, 11}), [](const Library& library, Blas& api) {
        library.bind(api.create, "cublasCreate_v2");
        library.bind(api.set_stream, "cublasSetStream_v2");
        library.bind(api.set_workspace, "cublasSetWorkspace_v2");
        library.bind(api.products, "cublasGemmStridedBatchedEx");
      });
  return opened;
}

const Transforms* transforms() {
  static const Transforms* const opened =
      open_optional<Transforms>(candidates("cufft", {12, 11, 10}), [](const Library& library, Transforms& api) {
        library.bind(api.create, "cufftCreate");
        library.bind(api.destroy, "cufftDestroy");
        library.bind(api.set_stream, "cufftSetStream");
        library.bind(api.plan, "cufftMakePlanMany64");
        library.bind(api.run, "cufftXtExec");
      });
  return opened;
}

void check_status(std::string_view library, int status) {
  if (status == (library == "cuBLAS" ? 3 : 2))
    fail<OutOfMemoryError>("{} has no room for its work on the device", library);
  if (status != 0)
    fail<DeviceError>("{} failed with status {}; KERNSMITH_LIBRARIES=0 does without it", library, status);
}

}  // namespace

bool has_gemm() { return blas() != nullptr; }
bool has_fft() { return transforms() != nullptr; }

void StreamLibraries::prepare_gemm(StreamHandle stream) {
  const std::lock_guard lock(mutex_);
  if (blas_ != nullptr) return;
  // Without a workspace of its own, a captured call allocates one, which a graph inside another may not.
  constexpr std::size_t bytes = 32 << 20;
  if (for_graphs_ && workspace_ == 0) check(driver().allocate(&workspace_, bytes), "allocate memory for cuBLAS");
  check_status("cuBLAS", blas()->create(&blas_));
  check_status("cuBLAS", blas()->set_stream(blas_, stream));
  if (for_graphs_) check_status("cuBLAS", blas()->set_workspace(blas_, workspace_, bytes));
}

void StreamLibraries::gemm(StreamHandle stream, const Gemm& gemm) {
  const std::lock_guard lock(mutex_);
  prepare_gemm(stream);
  const bool wide = gemm.dtype == DType::Float64 || gemm.dtype == DType::Complex128;
  const int type = 4 * is_complex(gemm.dtype) + wide;
  const int precision = wide ? 70 : 68;  // Full float64 or float32, and so no TF32.
  constexpr int any_algorithm = -1;
  static constexpr std::complex<float> narrow_one = 1;
  static constexpr std::complex<double> wide_one = 1;
  static constexpr std::complex<double> zero = 0;
  const void* one = wide ? static_cast<const void*>(&wide_one) : &narrow_one;
  // cuBLAS goes by columns, so it works out the transpose: B' A'.
  check_status("cuBLAS",
               blas()->products(blas_, gemm.b.transposed, gemm.a.transposed, gemm.n, gemm.m, gemm.k, one,
                                gemm.b.region.address(), type, gemm.b.line_stride, gemm.b.batch_stride,
                                gemm.a.region.address(), type, gemm.a.line_stride, gemm.a.batch_stride, &zero,
                                gemm.c.address(), type, gemm.n, gemm.m * gemm.n, gemm.batch, precision, any_algorithm));
}

std::shared_ptr<int> StreamLibraries::prepare_fft(StreamHandle stream, const Fft& fft) {
  const std::lock_guard lock(mutex_);
  const int type = (fft.kind == Fft::FromReal ? 0x2a
                    : fft.kind == Fft::ToReal ? 0x2c
                                              : 0x29) +
                   (fft.is_double ? 0x40 : 0);
  Shape key = fft.sizes;
  key.insert(key.end(), {fft.batch, type});
  const auto known = std::find_if(plans_.begin(), plans_.end(), [&](const Plan& plan) { return plan.key == key; });
  if (known != plans_.end()) return plans_.splice(plans_.begin(), plans_, known), known->handle;

  // Each plan holds its own workspace on the device.
  std::size_t held = 0;
  for (const Plan& plan : plans_) held += plan.workspace;
  for (; plans_.size() >= 32 || (plans_.size() > 1 && held > (1U << 30)); plans_.pop_back()) {
    check(driver().synchronize_stream(stream), "wait for a queue");
    held -= plans_.back().workspace;
  }
  int handle = 0;
  check_status("cuFFT", transforms()->create(&handle));
  Plan plan{.key = key, .handle = {new int(handle), [](const int* ended) {
                                     transforms()->destroy(*ended);
                                     delete ended;
                                   }}};
  check_status("cuFFT", transforms()->plan(handle, static_cast<int>(fft.sizes.size()), key.data(), nullptr, 1, 0,
                                           nullptr, 1, 0, type, fft.batch, &plan.workspace));
  check_status("cuFFT", transforms()->set_stream(handle, stream));
  return plans_.emplace_front(std::move(plan)).handle;
}

void StreamLibraries::fft(StreamHandle stream, const Fft& fft) {
  const std::lock_guard lock(mutex_);
  const int direction = fft.kind == Fft::Forward || fft.kind == Fft::FromReal ? -1 : 1;
  check_status("cuFFT", transforms()->run(*prepare_fft(stream, fft), fft.from.address(), fft.to.address(), direction));
}

}  // namespace kernsmith::backend::cuda

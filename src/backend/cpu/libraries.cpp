#include "backend/cpu/libraries.hpp"

#include "base/library.hpp"

namespace kernsmith::backend::cpu {
namespace {

template <class Factor>
using Product = void (*)(int, int, int, int, int, int, Factor, const void*, int, const void*, int, Factor, void*, int);

struct Blas {
  Product<float> float32;
  Product<double> float64;
  Product<const void*> complex64;
  Product<const void*> complex128;
};

const Blas* blas() {
  static const Blas* const opened = open_optional<Blas>({"libopenblas.so.0"}, [](const Library& library, Blas& api) {
    library.bind(api.float32, "cblas_sgemm");
    library.bind(api.float64, "cblas_dgemm");
    library.bind(api.complex64, "cblas_cgemm");
    library.bind(api.complex128, "cblas_zgemm");
  });
  return opened;
}

template <class Factor>
void multiply(Product<Factor> product, Factor one, Factor zero, const Gemm& gemm) {
  constexpr int row_major = 101;
  constexpr int as_is = 111;
  const auto at = [&](Region region, std::int64_t elements) {
    return reinterpret_cast<void*>(region.address() + elements * size_of(gemm.dtype));
  };
  for (std::int64_t i = 0; i < gemm.batch; ++i) {
    product(row_major, as_is + gemm.a.transposed, as_is + gemm.b.transposed, gemm.m, gemm.n, gemm.k, one,
            at(gemm.a.region, i * gemm.a.batch_stride), gemm.a.line_stride, at(gemm.b.region, i * gemm.b.batch_stride),
            gemm.b.line_stride, zero, at(gemm.c, i * gemm.m * gemm.n), gemm.n);
  }
}

}  // namespace

bool has_gemm() { return blas() != nullptr; }

void run_gemm(const Gemm& gemm) {
  constexpr std::complex<float> narrow[] = {1, 0};
  constexpr std::complex<double> wide[] = {1, 0};
  switch (gemm.dtype) {
    case DType::Float32: return multiply(blas()->float32, 1.0F, 0.0F, gemm);
    case DType::Float64: return multiply(blas()->float64, 1.0, 0.0, gemm);
    case DType::Complex64: return multiply<const void*>(blas()->complex64, narrow, narrow + 1, gemm);
    default: return multiply<const void*>(blas()->complex128, wide, wide + 1, gemm);
  }
}

}  // namespace kernsmith::backend::cpu

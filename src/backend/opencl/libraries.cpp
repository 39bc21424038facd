#include "backend/opencl/libraries.hpp"

#include "base/library.hpp"

namespace kernsmith::backend::opencl {
namespace {

using std::size_t;

template <class Factor>
using Products = int (*)(int, int, int, size_t, size_t, size_t, Factor, cl_mem, size_t, size_t, size_t, cl_mem, size_t,
                         size_t, size_t, Factor, cl_mem, size_t, size_t, size_t, size_t, cl_command_queue*, cl_event*);

struct Blast {
  Products<float> float32;
  Products<double> float64;
  Products<cl_float2> complex64;
  Products<cl_double2> complex128;
};

const Blast* blast() {
  static const Blast* const opened = open_optional<Blast>({"libclblast.so.1"}, [](const Library& library, Blast& api) {
    library.bind(api.float32, "CLBlastSgemmStridedBatched");
    library.bind(api.float64, "CLBlastDgemmStridedBatched");
    library.bind(api.complex64, "CLBlastCgemmStridedBatched");
    library.bind(api.complex128, "CLBlastZgemmStridedBatched");
  });
  return opened;
}

template <class Factor>
void multiply(Products<Factor> products, Factor one, cl_command_queue queue, const Gemm& gemm) {
  constexpr int row_major = 101;
  constexpr int as_is = 111;
  const auto buffer = [](Region region) { return static_cast<const OpenclMemory*>(region.memory)->handle; };
  const size_t size = sizeof(Factor);
  const int status =
      products(row_major, as_is + gemm.a.transposed, as_is + gemm.b.transposed, gemm.m, gemm.n, gemm.k, one,
               buffer(gemm.a.region), gemm.a.region.offset / size, gemm.a.line_stride, gemm.a.batch_stride,
               buffer(gemm.b.region), gemm.b.region.offset / size, gemm.b.line_stride, gemm.b.batch_stride, Factor{},
               buffer(gemm.c), gemm.c.offset / size, gemm.n, gemm.m * gemm.n, gemm.batch, &queue, nullptr);
  if (status != 0) fail<DeviceError>("CLBlast failed with status {}; KERNSMITH_LIBRARIES=0 does without it", status);
}

}  // namespace

bool has_gemm() { return blast() != nullptr; }

void run_gemm(cl_command_queue queue, const Gemm& gemm) {
  switch (gemm.dtype) {
    case DType::Float32: return multiply(blast()->float32, 1.0F, queue, gemm);
    case DType::Float64: return multiply(blast()->float64, 1.0, queue, gemm);
    case DType::Complex64: return multiply(blast()->complex64, cl_float2{{1, 0}}, queue, gemm);
    default: return multiply(blast()->complex128, cl_double2{{1, 0}}, queue, gemm);
  }
}

}  // namespace kernsmith::backend::opencl

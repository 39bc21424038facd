// CUDA source that runs on every back end.
#include <cmath>

#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(CudaSource);

TEST_P(CudaSource, IndicesInThreeDimensions) {
  const auto out = output<int>(R"(__global__ void k(int* out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = x + 100 * y + 10000 * z;
  })",
                               15 * 6 * 8, {.grid = {3, 2, 4}, .block = {5, 3, 2}});
  for (int i = 0; i < 15 * 6 * 8; ++i) ASSERT_EQ(out[i], i % 15 + 100 * (i / 15 % 6) + 10000 * (i / 90));
}

TEST_P(CudaSource, StaticAndDynamicSharedMemory) {
  const auto out = output<int>(R"(
    extern __shared__ int outer[];
    __shared__ int total;
    __device__ int block_sum(int value) {
      static __shared__ int partial[64];
      partial[threadIdx.x] = value;
      __syncthreads();
      #pragma unroll
      for (int step = 32; step > 0; step >>= 1) {
        if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
        __syncthreads();
      }
      return partial[0];
    }
    __global__ void k(int* out) {
      extern __shared__ __align__(16) unsigned char raw[];
      __shared__ int tile[8][8];
      int t = threadIdx.x, *second = (int*)raw + 64;
      outer[t] = t;
      second[t] = 1000 * blockIdx.x;
      tile[t / 8][t % 8] = t;
      if (t == 0) total = 7;
      int sum = block_sum(t);
      {
        __shared__ int inner[64];
        inner[t] = outer[63 - t];
        __syncthreads();
        out[blockIdx.x * 64 + t] = inner[t ^ 1] + second[0] + tile[t % 8][t / 8] + sum + total;
      }
    })",
                               64 * 5, {.grid = 5, .block = 64, .shared = 512});
  for (int i = 0; i < 64 * 5; ++i) {
    const int t = i % 64;
    ASSERT_EQ(out[i], 63 - (t ^ 1) + 1000 * (i / 64) + t % 8 * 8 + t / 8 + 2016 + 7) << i;
  }
}

TEST_P(CudaSource, ThreadsThatReturnBeforeABarrier) {
  const ks::Kernel k = kernel(R"(__global__ void k(int* sums, const int* x, int n) {
    __shared__ int part[64];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    if (i >= n) return;
    int mine = x[i];
    part[t] = mine;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
      if (t < step && i + step < n) part[t] += part[t + step];
      __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = part[0];
  })");
  const ks::Array sums = zeros<int>(4);
  k({.grid = 4, .block = 64}, sums, array(counting<int>(150)), 150);
  EXPECT_THAT(sums.to_vector<int>(), ElementsAre(2016, 6112, 3047, 0));
}

TEST_P(CudaSource, ABarrierUnderAGuardRunsOrIsRefused) {
  const auto run = [&](const std::string& body) {
    return output<int>("__global__ void k(int* out) { __shared__ int s[8]; int i, t = threadIdx.x;\n" + body + "}", 8,
                       {.grid = 1, .block = 8});
  };
  EXPECT_THAT(run("if (t < 6) { s[t] = t; __syncthreads(); out[t] = s[t ^ 1]; }"), ElementsAre(1, 0, 3, 2, 5, 4, 0, 0));
  EXPECT_THAT(run("for (i = t; i < 8; i += 8) s[i] = i; for (i = 0; i < 2; ++i) { __syncthreads(); out[t] += s[7]; }"),
              ::testing::Each(14));
  const std::string refusal = message_of<ks::CompileError>([&] {
    EXPECT_THAT(run("for (i = t; i < 6; i += 8) { s[t] = t; __syncthreads(); out[t] = s[t ^ 1]; }"),
                ElementsAre(1, 0, 3, 2, 5, 4, 0, 0));
  });
  EXPECT_THAT(refusal, HasSubstr(on("opencl") && !device().info().is_gpu ? "<source>:2: error: a barrier that only some"
                                                                         : "nothing"));
}

TEST_P(CudaSource, ASharedFlagEndsALoop) {
  const auto out = output<int>(R"(__shared__ int outer[1];
    __global__ void k(int* out) {
      __shared__ int s[64], again;
      const int t = threadIdx.x;
      s[t] = 1 + t;
      do {
        __syncthreads();
        again = outer[0] = 0;
        __syncthreads();
        if (s[t] < 64) { s[t] *= 2; again = outer[0] = 1; }
        __syncthreads();
      } while (again && outer[0]);
      out[t] = s[t] / 64;
    })",
                               64, {.grid = 1, .block = 64});
  EXPECT_THAT(out, ::testing::Each(1));
}

TEST_P(CudaSource, Atomics) {
  const ks::Kernel k = kernel(R"(__global__ void k(int* i, unsigned* u, unsigned long long* big, float* f, double* d) {
    __shared__ float local;
    const int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) local = 0;
    __syncthreads();
    atomicAdd(&local, 0.5f);
    atomicAdd(i, 1); atomicSub(i + 1, 2); atomicMin(&i[2], -t); atomicMax(&i[3], t); atomicOr(i + 4, 1 << t % 20);
    atomicXor(i + 5, t); atomicExch(i + 6, 9); atomicAnd(i + 7, 5);
    for (int seen = 0, found; (found = atomicCAS(i + 8, seen, seen + 3)) != seen;) seen = found;
    atomicInc(u, 999u); atomicDec(u + 1, 999u);
    atomicAdd(big, 1ull << 33); atomicMax(big + 1, (unsigned long long)t << 40);
    atomicAdd(d, 0.25); atomicExch(f + 1, 2.5f);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(f, local);
  })");
  const ks::Array i = zeros<int>(9), u = zeros<unsigned>(2), big = zeros<std::uint64_t>(2);
  const ks::Array f = zeros<float>(2), d = zeros<double>(1);
  k({.grid = 64, .block = 64}, i, u, big, f, d);
  EXPECT_THAT(i.to_vector<int>(), ElementsAre(4096, -8192, -4095, 4095, (1 << 20) - 1, 0, 9, 0, 3 * 4096));
  EXPECT_THAT(u.to_vector<unsigned>(), ElementsAre(96, 904));
  EXPECT_THAT(big.to_vector<std::uint64_t>(), ElementsAre(1ULL << 45, 4095ULL << 40));
  EXPECT_THAT(f.to_vector<float>(), ElementsAre(2048, 2.5));
  EXPECT_THAT(d.to_vector<double>(), ElementsAre(1024));
}

TEST_P(CudaSource, AnOwnAtomicAddForDouble) {
  const char* source = R"(
    __device__ double atomicAdd(double* p, double v) {
      unsigned long long* bits = (unsigned long long*)p;
      for (unsigned long long seen = *bits, found;; seen = found) {
        found = atomicCAS(bits, seen, __double_as_longlong(v + __longlong_as_double(seen)));
        if (found == seen) return __longlong_as_double(seen);
      }
    }
    __global__ void k(double* out) { __shared__ int n; n = 0; atomicAdd(&n, 0); atomicAdd(out, 0.5); })";
  EXPECT_THAT(output<double>(source, 1, {.grid = 8, .block = 32}), ElementsAre(128));
  EXPECT_THAT(message_of<ks::CompileError>([&] { kernel(source, {.precision = ks::Precision::Single}); }),
              HasSubstr("__double_as_longlong"));
}

TEST_P(CudaSource, ConstantsFromTheHost) {
  const ks::Program program(R"(
    struct Range { float low; int count; };
    __constant__ float weights[4];
    __constant__ double scale = 3, table[] = {1, 2, 4};
    __constant__ Range range;
    __constant__ float2 shift;
    __device__ const int fixed[2] = {10, 20};
    const int N = 4;
    __device__ float weigh(const float* w, int i) { return w[i] * scale; }
    __global__ void k(float* out) {
      float copy[N];
      for (int weights = 0; weights < N; ++weights) copy[weights] = sizeof(table);
      out[threadIdx.x] = weigh(weights, threadIdx.x) + copy[1] * table[2] + range.low * range.count + shift.y + fixed[1];
    })");
  const ks::Kernel k = kernel(program);
  const ks::Array out = zeros<float>(4);
  k({.grid = 1, .block = 4}, out);
  EXPECT_THAT(out.to_vector<float>(), ElementsAre(116, 116, 116, 116));
  const struct {
    float low = 0.5;
    int count = 4;
  } range;
  program.set("weights", std::vector{1.0, 2.0, 3.0}, device());
  program.set("scale", 10, device());
  program.set("range", range, device());
  program.set("shift", std::array{0.0F, 1000.0F}, device());
  program.set("table", array<double>({0, 0, 1}), device());
  k({.grid = 1, .block = 4}, out);
  EXPECT_THAT(out.to_vector<float>(), ElementsAre(1056, 1066, 1076, 1046));
  EXPECT_THAT(ks::Array(program.variable("weights", device())).to_vector<float>(), ElementsAre(1, 2, 3, 0));
  EXPECT_THAT(message_of([&] { program.set("weights", std::vector<float>(5), device()); }),
              HasSubstr("holds 4 of float32, and got 5"));
  EXPECT_THAT(message_of([&] { program.set("weights", zeros<double>(4), device()); }), HasSubstr("float64"));
  EXPECT_THAT(message_of([&] { program.set("fixed", 1, device()); }), HasSubstr("weights, scale"));
}

TEST_P(CudaSource, PointersIntoEveryKindOfMemory) {
  const auto out = output<float>(R"(
    struct Span { const float* data; int count; };
    __device__ float* middle(float* p, int n) { return p + n / 2; }
    __device__ void add(float* to, const float from[], int n) { for (const float* end = from + n; from < end; ++from) *to += *from; }
    __global__ void k(float* __restrict__ const out) {
      __shared__ float tile[4];
      float own[4] = {1, 2, 3, 4}, sum = 0, *late;
      float *a = tile, *b = own;
      late = middle(out, 8);
      for (int i = 0; i < 4; ++i) a[i] = 10 * b[i], late[i] = 100 * b[i];
      add(&sum, own, 4); add(&sum, tile, 4); add(middle(tile, 4), &late[1], 1);
      Span span = {late, 4};
      add(out, span.data, span.count);
      KS_SHARED float* marked = tile;
      out[1] = sum; out[2] = marked[2]; out[3] = reinterpret_cast<float4*>(tile)->w + ((float2*)(out + 4))[1].x;
    })",
                                 8);
  EXPECT_THAT(out, ElementsAre(1000, 110, 230, 340, 100, 200, 300, 400));
}

TEST_P(CudaSource, APointerThatChangesMemoryRunsOrIsRefused) {
  const char* source = R"(__global__ void k(int* out) {
    __shared__ int tile[1];
    tile[0] = 5;
    int* p = out;
    for (int i = 0; i < 2; ++i) { atomicAdd(p, 1); p = tile; }
    out[1] = tile[0];
  })";
  const std::string refusal =
      message_of<ks::CompileError>([&] { EXPECT_THAT(output<int>(source, 2), ElementsAre(1, 6)); });
  if (refusal.starts_with("(nothing")) return;
  EXPECT_TRUE(on("opencl"));
  EXPECT_THAT(refusal, AllOf(HasSubstr("<source>:5"), HasSubstr("'p'"), HasSubstr("two kinds of memory")));
}

TEST_P(CudaSource, StructsVectorsAndOddScalarsByValue) {
  struct Particle {
    double mass;
    bool charged;
    std::array<float, 3> position;
  };
  const ks::Kernel k = kernel(R"(
    enum Mode { Off, On = 4 };
    typedef struct { double mass; bool charged; float3 position; } Particle;
    __global__ void k(double* out, Particle p, const Particle* more, float3 v, const float3* points, int2 cell, bool flag,
                      size_t big, Mode mode, unsigned char byte, long long wide) {
      out[0] = p.mass + p.charged + p.position.z; out[1] = more[1].position.y; out[2] = v.x + v.z; out[3] = points[1].x;
      out[4] = make_int2(cell.y, 0).x; out[5] = flag; out[6] = big; out[7] = mode; out[8] = byte; out[9] = wide;
    })");
  const ks::Array out = zeros<double>(10);
  const Particle p{0.5, true, {1, 2, 3}};
  k({.threads = 1}, out, p, array<Particle>({p, {1, false, {4, 5, 6}}}), std::array{1.0F, 2.0F, 4.0F},
    array(counting<float>(6)).reshape({2, 3}), std::array{7, 8}, true, 1ULL << 40, 4, 200, -(1LL << 50));
  EXPECT_THAT(out.to_vector<double>(), ElementsAre(4.5, 5, 5, 3, 8, 1, 0x1p40, 4, 200, -0x1p50));
}

TEST_P(CudaSource, MathLibrary) {
  const double x = 0.375;
  const std::vector<std::pair<std::string, double>> calls{
      {"sin@(x)", std::sin(x)},
      {"cos@(x)", std::cos(x)},
      {"tan@(x)", std::tan(x)},
      {"asin@(x)", std::asin(x)},
      {"acos@(x)", std::acos(x)},
      {"atan2@(x, 2)", std::atan2(x, 2)},
      {"sinh@(x)", std::sinh(x)},
      {"tanh@(x)", std::tanh(x)},
      {"acosh@(x + 1)", std::acosh(x + 1)},
      {"exp@(x)", std::exp(x)},
      {"exp2@(x)", std::exp2(x)},
      {"exp10@(x)", std::pow(10, x)},
      {"expm1@(x)", std::expm1(x)},
      {"log@(x)", std::log(x)},
      {"log1p@(x)", std::log1p(x)},
      {"log10@(x)", std::log10(x)},
      {"pow@(x, 3)", x * x * x},
      {"sqrt@(x)", std::sqrt(x)},
      {"rsqrt@(x)", 1 / std::sqrt(x)},
      {"cbrt@(x)", std::cbrt(x)},
      {"hypot@(x, 2)", std::hypot(x, 2)},
      {"erf@(x)", std::erf(x)},
      {"erfc@(x)", std::erfc(x)},
      {"tgamma@(x)", std::tgamma(x)},
      {"lgamma@(x)", std::log(std::tgamma(x))},
      {"fmod@(7, x)", std::fmod(7, x)},
      {"fma@(x, x, x)", x * x + x},
      {"floor@(-x)", -1},
      {"rint@(x + 2.125f)", 2},
      {"round@(x + 2.125f)", 3},
      {"fmin@(x, NAN)", x},
      {"fmax@(NAN, x)", x},
      {"copysign@(x, -1)", -x},
      {"ldexp@(x, 3)", 3},
      {"sinpi@(x + 2)", std::sin(M_PI * x)},
      {"cospi@(x)", std::cos(M_PI * x)},
      {"erf(erfinv@(x))", x},
      {"erfc(erfcinv@(x / 1024))", x / 1024},
      {"normcdf@(x)", std::erfc(-x / M_SQRT2) / 2},
      {"normcdf(normcdfinv@(x))", x},
      {"erfcx@(x + 9)", std::exp(9.375 * 9.375) * std::erfc(9.375)},
      {"norm3d@(x, 1, 2)", std::sqrt(5 + x * x)},
      {"(sincos@(x, &s, &c), s + 2 * c)", std::sin(x) + 2 * std::cos(x)},
      {"(modf@(x + 4, &s), s)", 4},
      {"frexp@(x, &e)", 0.75},
      {"abs(-x) + min(x, 1.0) + max(-2, 1) + sqrt(16.0)", 5.75},
      {"lrint@(x + 5)", 5},
      {"isnan(NAN * x) && isinf(INFINITY * x) && isfinite(x) ? M_PI : 0", M_PI}};
  for (const bool single : {true, false}) {
    std::string source = std::string("typedef ") + (single ? "float" : "double") +
                         " T;\n__global__ void k(double* out, T x) { T s, c; int e;\n";
    for (const auto& [call, expected] : calls) {
      std::string text = call;
      if (const std::size_t at = text.find('@'); at != std::string::npos) text.replace(at, 1, single ? "f" : "");
      source += "*out++ = " + text + ";\n";
    }
    const ks::Array out = zeros<double>(std::ssize(calls));
    kernel(source + "}")({.threads = 1}, out, x);
    const std::vector<double> got = out.to_vector<double>();
    for (std::size_t i = 0; i < calls.size(); ++i) {
      EXPECT_NEAR(got[i], calls[i].second, std::fabs(calls[i].second) * (single ? 3e-6 : 2e-14))
          << calls[i].first << single;
    }
  }
}

TEST_P(CudaSource, Intrinsics) {
  const auto out = output<std::int64_t>(R"(__global__ void k(long long* out) {
    const int one = out[0] + 1;
    const long long values[] = {__popc(255 * one), __clz(one), __clz(0), __ffs(8 * one), __brev(one), __mul24(-3, 5 * one),
      __umulhi(1u << 31, 6 * one), __float_as_int(1.0f * one), __float2int_rn(2.5f * one), __float2int_rd(-0.5f * one),
      __float2int_rz(1e20f * one), __byte_perm(0x03020100, 0x07060504, 0x0527 * one), __double2hiint(1.0 * one),
      (long long)(100 * __saturatef(3.0f * one)), (long long)__fdividef(9, 3 * one), min(-1, one), max(1u, 2u * one), 1LL << 40,
      int(2.75f * one), static_cast<int>(__expf(1.0f * one) * 100), __fadd_rn(__fmul_rn(4097.f * one, 4097.f), -16785408.f) == 0};
    memset(out, 0, 8);
    memcpy(out, values, ::min(sizeof values, 999ul));
  })",
                                        21);
  EXPECT_THAT(out, ElementsAre(8, 31, 32, 4, 1LL << 31, -15, 3, 0x3f800000, 2, -1, INT32_MAX, 0x00050207, 0x3ff00000,
                               100, 3, -1, 2, 1LL << 40, 2, 271, 1));
}

TEST_P(CudaSource, SubnormalsAreKept) {
  const ks::Array x = array<float>({0x1p-126F});
  kernel("__global__ void k(float* x) { x[0] *= 0.5f; }")({.threads = 1}, x);
  EXPECT_EQ(x.to_vector<float>()[0], 0x1p-127F);
}

TEST_P(CudaSource, NamesThatOpenclReserves) {
  const ks::Program program(R"(
    struct event_t { int local, half; };
    __device__ float dot(float a, float b) { return a - b; }
    __device__ int clamp(int constant) { return constant + 1; }
    extern "C" __global__ void kernel(int* global, int read_only) {
      event_t image2d_t = {read_only, 2};
      int uniform = 3, step = 4, float8 = 5, barrier = 6, length = 7, restrict = 8;
      global[0] = image2d_t.local + image2d_t.half + dot(9, 1) + clamp(0) + uniform + step + float8 + barrier + length + restrict;
    })");
  const ks::Kernel k = kernel(program, "kernel");
  const ks::Array out = zeros<int>(1);
  k({.threads = 1}, out, 100);
  EXPECT_EQ(out.to_vector<int>()[0], 144);
  EXPECT_EQ(k.parameters()[0].name, "global");
}

TEST_P(CudaSource, HalfStorageAndComplexFunctions) {
  const ks::Kernel k = kernel(R"(
    #include <cuda_fp16.h>
    #include <cuComplex.h>
    __global__ void k(__half* h, cuDoubleComplex* z, cuFloatComplex w) {
      h[0] = __float2half(__half2float(h[1]) / 3);
      z[0] = cuCdiv(cuCmul(z[0], cuComplexFloatToDouble(cuConjf(w))), make_cuDoubleComplex(0, 2));
    })");
  const ks::Array h = array<ks::Half>({{}, ks::Half(1)});
  const ks::Array z = array<std::complex<double>>({{1, 2}});
  k({.threads = 1}, h, z, std::complex<float>(3, 4));
  EXPECT_EQ(h.to_vector<ks::Half>()[0].bits, 0x3555);
  EXPECT_EQ(z.to_vector<std::complex<double>>()[0], std::complex<double>(1, -5.5));
}

TEST_P(CudaSource, HostCodeIsLeftOut) {
  const auto out = output<int>(R"(
    #include <cstdio>
    #include <stdint.h>
    #include <math.h>
    #include <iostream>
    #include <vector>
    #include <sys/time.h>
    #include <cuda_runtime.h>
    #include <thrust/device_vector.h>
    using namespace std;
    #define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
    static int counter = rand();
    const int size = 3;
    struct Timer { std::vector<timeval> marks; Timer() : marks{} { gettimeofday(&marks[0], 0); } };
    std::ostream& operator<<(std::ostream& s, const Timer&) { return s << "timer"; }
    constexpr int twice(int x) { return 2 * x; }
    __host__ __device__ uint32_t square(uint32_t x) { return x * x; }
    void reference(int* out) { for (int i = 0; i < size; ++i) out[i] = rand(); }
    __global__ void k(int* out);
    template <class T> void start(T* p) { k<<<1, size>>>(p); CHECK(cudaDeviceSynchronize()); }
    __global__ void k(int* out) { int reference = 1; out[threadIdx.x] = twice(square(threadIdx.x)) + size + reference + std::abs(-1); }
    int main() { thrust::device_vector<int> v(size); start(v.data().get()); cout << "done" << endl; }
  )",
                               3, {.grid = 1, .block = 3});
  EXPECT_THAT(out, ElementsAre(5, 7, 13));
}

TEST_P(CudaSource, WhatADeviceCannotRunIsRefusedByNameAndCostsOnlyItsKernel) {
  const ks::Program program(R"(#include <cub/block/block_reduce.cuh>
    __global__ void ptx(int* out) { asm("mov.u32 %0, %%laneid;" : "=r"(out[0])); }
    __global__ void library(int* out) { out[0] = cub::BlockReduce<int, 32>().Sum(1); }
    __global__ void shuffle(int* out) { out[0] = __shfl_sync(~0u, 1, 0); }
    typedef texture<float, 2> Image; __device__ Image* image;
    __global__ void sample(float* out) { out[0] = tex2D(*image, 0, 0); }
    __global__ void k(int* out) { out[0] = 1; })");
  const auto refusal = [&](const char* name) {
    return message_of<ks::CompileError>([&] { program.kernel(name, device()); });
  };
  const ks::Array out = zeros<int>(1);
  kernel(program)({.threads = 1}, out);
  EXPECT_EQ(out.to_vector<int>()[0], 1);
  EXPECT_THAT(refusal("sample"), HasSubstr("<source>:5: error: a texture reference"));
  if (on("cuda")) {
    program.kernel("library", device())({.grid = 1, .block = 32}, zeros<int>(1));
    return;
  }
  EXPECT_THAT(refusal("ptx"), HasSubstr("<source>:2: error: inline PTX cannot run on " + GetParam()));
  EXPECT_THAT(refusal("library"), HasSubstr("<source>:3: error: CUB"));
  EXPECT_THAT(refusal("shuffle"),
              HasSubstr(on("opencl") ? "<source>:4: error: the warp operation __shfl_sync" : "nothing"));
}

TEST_P(CudaSource, CxxIsRefusedByNameOnOpencl) {
  const std::pair<const char*, const char*> cases[] = {
      {"template <class T> __device__ T f(T x) { return x; }", "template"},
      {"__device__ int f(const int& x) { return x; }", "reference"},
      {"__device__ int f(int x) { auto y = x; return y; }", "auto"},
      {"__device__ int f(int x, int y = 0) { return x + y; }", "default argument"},
      {"__device__ int f(int x) { return x; } __device__ int f(float x) { return 0; }", "overloaded"},
      {"__device__ int f(int x) { return x > 1 ? f(x - 1) + 1 : 1; }", "recursion"},
      {"struct S { int x; __device__ int get() { return x; } }; __device__ int f(int x) { S s = {x}; return s.get(); }",
       "member function"}};
  for (const auto& [function, construct] : cases) {
    const std::string source = std::string("\n") + function + "\n__global__ void k(int* out) { out[0] = f(3); }";
    if (on("opencl")) {
      EXPECT_THAT(message_of<ks::CompileError>([&] { kernel(source); }),
                  AllOf(HasSubstr("<source>:2"), HasSubstr(construct)));
    } else {
      EXPECT_THAT(output<int>(source, 1), ElementsAre(3));
    }
  }
}

}  // namespace

TEST_P(CudaSource, NeighboringConversionsKeepTheirRounding) {
  const ks::Array x = array<double>({0.9, 1.8});
  kernel(R"(
    __global__ void k(double2* x) {
      const float2 narrow = make_float2((float)x->x, (float)x->y);
      *x = make_double2(narrow.x, narrow.y);
    })")({.threads = 1}, x);
  EXPECT_THAT(x.to_vector<double>(), ElementsAre(0.9F, 1.8F));
}

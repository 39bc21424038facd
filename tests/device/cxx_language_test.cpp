// CUDA source that needs C++ or warps.
#include <cmath>

#include "fixture.hpp"

namespace {

ON_CUDA_AND_CPU(CudaCxx);

TEST_P(CudaCxx, TemplateArgumentsMayBeTheSourcesOwn) {
  const ks::Program program(R"(
    typedef int number;
    constexpr int factor = 3;
    struct Times { __device__ int operator()(int x, int by) const; };
    __device__ int Times::operator()(int x, int by) const { return x * by; }
    struct Mirror {
      __device__ int operator()(int x, int) const {
        __shared__ int all[4];
        all[threadIdx.x] = x;
        __syncthreads();
        return all[3 - threadIdx.x];
      }
    };
    template <class T, class Op, int N> __global__ void map(T* x) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      x[i] = Op()(x[i], N);
    })");
  const ks::Array x = array(counting<int>(8));
  kernel(program, "map<number, Times, factor>")({.threads = 8}, x);
  const ks::Kernel mirror = kernel(program, "map<int, Mirror, 0>");
  mirror({.grid = 2, .block = 4}, x);
  EXPECT_THAT(x.to_vector<int>(), ElementsAre(9, 6, 3, 0, 21, 18, 15, 12));
  EXPECT_THAT(message_of([&] { mirror({.threads = 8}, x); }), HasSubstr("__shared__"));
}

TEST_P(CudaCxx, TemplateKernelsByName) {
  const ks::Program program(R"(
    #define WIDTH 128
    __constant__ int offset;
    __device__ unsigned launches;
    namespace sums {
    template <class T, int Block> __global__ void total(T* out, const T* x) {
      __shared__ T part[Block];
      part[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      if (threadIdx.x != 0) return;
      for (T value : part) *out += value + offset;
      ++launches;
    }
    template __global__ void total<int, 32>(int*, const int*);
    }
    template <class... A> __global__ void pack(double* out, A... a) { *out = (a + ...); })");
  program.set("offset", 1, device());
  const ks::Array f = zeros<float>(1), d = zeros<double>(1);
  kernel(program, "total<float,WIDTH>")({.grid = 1, .block = 128}, f, array(counting<float>(128)));
  kernel(program, "sums::total<double, 4>")({.grid = 1, .block = 4}, d, array(counting<double>(4)));
  EXPECT_EQ(f.to_vector<float>()[0], 8128 + 128);
  EXPECT_EQ(d.to_vector<double>()[0], 10);
  EXPECT_THAT(ks::Array(program.variable("launches", device())).to_vector<unsigned>(), ElementsAre(2));
  kernel(program, "pack<int, float>")({.threads = 1}, d, 2, 0.5);
  EXPECT_EQ(d.to_vector<double>()[0], 2.5);
  EXPECT_THAT(message_of([&] { program.kernel("pack", device()); }), HasSubstr("is a template"));
  EXPECT_THAT(message_of([&] { program.kernel("pack<int>; int x<1>", device()); }), HasSubstr("not a kernel's name"));
  EXPECT_THROW(program.kernel("total<float>", device()), ks::CompileError);
}

TEST_P(CudaCxx, ClassesLambdasAndStandardHeaders) {
  const auto out = output<double>(R"(
    #include <algorithm>
    #include <cfloat>
    #include <cmath>
    #include <cstdint>
    #include <iostream>
    #include <limits>
    #include <type_traits>
    struct Shape {
      __device__ virtual float area() const { return 0; }
      void print() const { std::cout << area(); }
    };
    struct Square : Shape {
      float side;
      __device__ explicit Square(float s) : side{s} {}
      __device__ float area() const override;
    };
    __device__ float Square::area() const { return side * side; }
    __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
    template <class T> __device__ std::enable_if_t<std::is_floating_point<T>::value, int> kind(T) { return 1; }
    __global__ void k(double* out) {
      using std::sqrt;
      const Square square(3);
      const Shape& shape = square;
      const auto twice = [&](auto x) { return x + x; };
      out[0] = shape.area();
      out[1] = twice(make_float3(1, 2, 3)).z;
      out[2] = kind(1.0f) + std::max(2, 5) + std::sqrt(16.0f) + sqrt(4.0);
      out[3] = std::numeric_limits<std::int16_t>::lowest();
      out[4] = std::numeric_limits<float>::epsilon() == FLT_EPSILON && std::numeric_limits<double>::max() == DBL_MAX;
    })",
                                  5);
  EXPECT_THAT(out, ElementsAre(9, 6, 12, -32768, 1));
}

TEST_P(CudaCxx, ShufflesAndVotes) {
  const auto out = output<int>(R"(__global__ void k(int* out) {
    const int t = threadIdx.y * blockDim.x + threadIdx.x;
    int* mine = out + 12 * t, sum = t;
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    mine[0] = sum;
    mine[1] = __shfl_sync(~0u, t, 3, 8);
    mine[2] = __shfl_up_sync(~0u, (double)t, 2);
    mine[3] = __shfl_down_sync(~0u, t, 5, 16);
    mine[4] = __ballot_sync(~0u, t % 3 == 0);
    mine[5] = __any_sync(~0u, t == 40) + 2 * __all_sync(~0u, t < 40);
    mine[6] = __match_any_sync(~0u, t % 2);
    if (t % 2 == 1) mine[7] = __shfl_sync(0xaaaaaaaa, t, 1);
    __syncwarp();
    mine[8] = __syncthreads_count(t < 5) + 10 * __syncthreads_and(t < 5) + 100 * __syncthreads_or(t == 9);
    mine[9] = __shfl_down(t, 1);
    mine[10] = __reduce_max_sync(~0u, t);
    if (t % 32 >= 8) return;
    mine[11] = __ballot_sync(0xff, 1);
  })",
                               12 * 64, {.grid = 1, .block = {16, 4}});
  for (int t = 0; t < 64; ++t) {
    const int base = t / 32 * 32;
    EXPECT_THAT(std::vector(&out[12 * t], &out[12 * t] + 12),
                ElementsAre(496 + 32 * base, t / 8 * 8 + 3, t % 32 < 2 ? t : t - 2, t % 16 < 11 ? t + 5 : t,
                            static_cast<int>(base == 0 ? 0x49249249 : 0x92492492), base == 0 ? 2 : 1,
                            static_cast<int>(0x55555555U << t % 2), t % 2 * (base + 1), 105, t % 32 < 31 ? t + 1 : t,
                            base + 31, t % 32 < 8 ? 255 : 0))
        << t;
  }
}

TEST_P(CudaCxx, CooperativeGroups) {
  const auto out = output<int>(R"(
    #include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    #include <cooperative_groups/scan.h>
    namespace cg = cooperative_groups;
    __device__ int mirrored(cg::thread_group group, int* tile, int value) {
      tile[group.thread_rank()] = value;
      group.sync();
      return tile[group.size() - 1 - group.thread_rank()];
    }
    __global__ void k(int* out) {
      __shared__ int tile[64];
      cg::thread_block block = cg::this_thread_block();
      cg::thread_block_tile<8> eight = cg::tiled_partition<8>(block);
      const int t = block.thread_rank();
      int* mine = out + 6 * t;
      mine[0] = mirrored(block, tile, t);
      mine[1] = cg::reduce(eight, t, cg::plus<int>());
      mine[2] = eight.shfl(t, 2) + 100 * eight.meta_group_rank();
      mine[3] = eight.ballot(t % 2);
      mine[4] = cg::exclusive_scan(eight, 2);
      cg::sync(block);
      if (t % 4 == 0) mine[5] = cg::coalesced_threads().thread_rank();
    })",
                               6 * 64, {.grid = 1, .block = 64});
  for (int t = 0; t < 64; ++t) {
    EXPECT_THAT(std::vector(&out[6 * t], &out[6 * t] + 6),
                ElementsAre(63 - t, t / 8 * 64 + 28, t / 8 * 108 + 2, 0xaa, t % 8 * 2, t % 4 == 0 ? t % 32 / 4 : 0));
  }
}

TEST_P(CudaCxx, HalfArithmetic) {
  const ks::Kernel k = kernel(R"(#include <cuda_fp16.h>
    __global__ void k(float* out, const half2* pairs, half h) {
      const half third = h / __float2half(3);
      out[0] = third;
      out[1] = __high2float(__hfma2(pairs[0], pairs[0], pairs[1]));
      out[2] = __hgt(hsqrt(h + h), h) && third < h;
      out[3] = __half2float(__float2half(2048) + h);
    })");
  const ks::Array out = zeros<float>(4);
  k({.threads = 1}, out, array<ks::Half>({ks::Half(1), ks::Half(2), ks::Half(3), ks::Half(4)}), 1.0);
  EXPECT_THAT(out.to_vector<float>(), ElementsAre(0x1.554p-2, 8, 1, 2048));
}

TEST_P(CudaCxx, ComplexClasses) {
  for (const auto& [header, space] :
       {std::pair{"cuda/std/complex", "cuda::std"}, {"thrust/complex.h", "thrust"}, {"complex", "std"}}) {
    const ks::Kernel k = kernel(R"(#include <{{header}}>
      typedef {{space}}::complex<double> C;
      __global__ void k(C* z, C w) { z[0] = {{space}}::exp(z[0] * w) + C(abs(w), 0) / 2.0; })",
                                {.values = {{"header", header}, {"space", space}}});
    const std::complex<double> start(0.1, 0.2), w(3, 4);
    const ks::Array z = array<std::complex<double>>({start});
    k({.threads = 1}, z, w);
    EXPECT_LT(std::abs(z.to_vector<std::complex<double>>()[0] - (std::exp(start * w) + 2.5)), 1e-14) << header;
    EXPECT_EQ(k.parameters()[0].type_name(), "complex128*");
  }
}

TEST_P(CudaCxx, CurandGivesTheNumbersOfTheGpu) {
  const auto out = output<double>(R"(#include <curand_kernel.h>
    template <class State> __device__ void draw(double* out) {
      State state;
      curand_init(0x123456789abcULL, 1000003, 77, &state);
      out[0] = curand(&state); out[1] = curand_uniform(&state); out[2] = curand_uniform_double(&state);
      out[3] = curand_normal(&state); out[4] = curand_normal(&state); out[5] = curand_normal_double(&state);
      skipahead(1001, &state);
      out[6] = curand(&state); out[7] = sizeof(State);
    }
    __global__ void k(double* out) { draw<curandState>(out); draw<curandStatePhilox4_32_10_t>(out + 8); })",
                                  16);
  // From cuRAND 10.4.
  const double expected[] = {
      288248772,  0.804651916,  0.2545872253, -1.683277011, -0.5574374199, 1.979298186,   2738204123, 48,
      4104471617, 0.6424376369, 0.5879225819, 0.2026272565, -1.274598002,  -0.5894545532, 2454315491, 64};
  for (int i = 0; i < 16; ++i) EXPECT_NEAR(out[i], expected[i], i % 8 == 3 || i % 8 == 4 ? 1e-5 : 1e-7) << i;
}

TEST_P(CudaCxx, CurandPoissonHasItsMeanAndVariance) {
  constexpr int count = 20000;
  const auto draws = output<unsigned>(R"(#include <curand_kernel.h>
    __global__ void k(unsigned* out) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      curandState state;
      curand_init(5, i, 0, &state);
      out[i] = curand_poisson(&state, 30.5);
    })",
                                      count, {.threads = count});
  double mean = 0, square = 0;
  for (const double draw : draws) mean += draw / count, square += (draw - 30.5) * (draw - 30.5) / count;
  EXPECT_NEAR(mean, 30.5, 0.2);
  EXPECT_NEAR(square, 30.5, 1.5);
}

TEST_P(CudaCxx, PointersInsideStructsAreOrderedAcrossQueues) {
  struct Span {
    std::uint64_t data;
    int count;
  };
  const ks::Kernel k = kernel(R"(struct Span { int* data; int count; };
    __global__ void k(Span s) { for (int r = 0; r < 2000; ++r) for (int i = threadIdx.x; i < s.count; i += 32) atomicAdd(s.data + i, 1); })");
  const ks::Array x = zeros<int>(320);
  k(ks::Queue(device()), {.grid = 1, .block = 32}, Span{x.view().address(), 320});
  EXPECT_THAT(x.to_vector<int>(), ::testing::Each(2000));
}

TEST_P(CudaCxx, LargeDynamicSharedMemory) {
  const auto out = output<int>(R"(__global__ void k(int* out) {
    extern __shared__ int rows[][256];
    for (int r = 0; r < 64; ++r) rows[r][threadIdx.x] = r;
    __syncthreads();
    out[threadIdx.x] = rows[63][255 - threadIdx.x];
  })",
                               256, {.grid = 1, .block = 256, .shared = 64 << 10});
  EXPECT_THAT(out, ::testing::Each(63));
}

TEST_P(CudaCxx, LockStepCodeDrawsAWarningOffTheGpu) {
  const Warnings warnings;
  kernel(R"(__global__ void k(int* out) {
    __shared__ volatile int s[64];
    s[threadIdx.x] += s[threadIdx.x + 16];
    out[0] = s[0];
  })");
  kernel(ks::Program("__global__ void sum(int t) { __shared__ int s[4]; s[t] += s[t + 2]; s[t] += s[t + 1]; }"), "sum");
  const ks::Program loops(R"(
    #define TREE(name, wait) __global__ void name(int t) { \
      __shared__ int s[128]; for (int k = 64; k > 0; k >>= 1) { if (t < k) s[t] += s[t + k]; wait; } }
    TREE(never, ) TREE(early, if (k > 32) __syncthreads()) TREE(always, __syncthreads()))");
  for (const char* name : {"never", "early", "always"}) kernel(loops, name);
  for (const char* name : {"'k'", "'sum'", "'never'", "'early'"})
    EXPECT_EQ(warnings.text.find(name) != std::string::npos, on("cpu")) << name;
  EXPECT_THAT(warnings.text, Not(HasSubstr("'always'")));
}

TEST_P(CudaCxx, ManyProgramsKeepTheirOwnSharedMemoryAndVariables) {
  std::vector<ks::Kernel> kernels;
  const ks::Array out = zeros<int>(1);
  for (int i = 0; i < 80; ++i) {
    kernels.push_back(kernel(R"(__device__ int calls;
      __global__ void k(int* out) { __shared__ int s[4096]; s[threadIdx.x] = ++calls; __syncthreads(); *out += s[0]; })"));
    kernels.back()({.grid = 1, .block = 1}, out);
  }
  EXPECT_EQ(out.to_vector<int>()[0], 80);
}

}  // namespace

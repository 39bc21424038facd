// The checks of a launch, and its geometry.
#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Launch);

constexpr const char* saxpy = R"(
  typedef float real;
  #define INDEX int
  __global__ void k(real* y, const real* x, real a, INDEX n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  })";

TEST_P(Launch, NumbersAreConvertedOrRefused) {
  const ks::Kernel k = kernel(saxpy);
  const ks::Array y = zeros<float>(2), x = array<float>({1, 2});
  k({.threads = 2}, y, x, 5.0, y.size());
  k({.threads = 2}, y, x, 1, std::uint8_t{1});
  EXPECT_THAT(y.to_vector<float>(), ElementsAre(6, 10));
  const auto refusal = [&](const auto&... args) { return message_of([&] { k({.threads = 2}, args...); }); };
  EXPECT_THAT(refusal(y, x, 1, 1LL << 40),
              HasSubstr("'n' is int32, and got 1099511627776, which is outside the range"));
  EXPECT_THAT(refusal(y, x, 2, 2.0F), HasSubstr("'n' is int32, and got the floating number 2"));
  EXPECT_THAT(refusal(y, x, 1e300, 2), HasSubstr("'a' is float32, and got 1e+300"));
  EXPECT_THAT(refusal(y, x, 1e-300, 2), HasSubstr("'a'"));
  EXPECT_THAT(refusal(y, x, std::complex<float>(1, 1), 2), HasSubstr("a complex number"));
  EXPECT_THAT(refusal(y, x, 1),
              HasSubstr("takes 4 arguments (float32* y, const float32* x, float32 a, int32 n), and got 3; 'n'"));
  EXPECT_THAT(refusal(y, x, 1, 2, 3), HasSubstr("got 5"));
  EXPECT_THAT(refusal(y, 1.0F, 1, 2), HasSubstr("'x' is const float32*, and got one number"));
  EXPECT_THAT(refusal(y, x, x, 2), HasSubstr("'a' is float32, and got an array"));
  EXPECT_THAT(y.to_vector<float>(), ElementsAre(6, 10));
}

TEST_P(Launch, EveryIntegerTypeTakesExactlyItsRange) {
  const ks::Kernel k =
      kernel("__global__ void k(bool, signed char, unsigned char, short, unsigned short, int, unsigned) {}");
  const std::int64_t limits[][2] = {
      {0, 1}, {-128, 127}, {0, 255}, {-32768, 32767}, {0, 65535}, {INT32_MIN, INT32_MAX}, {0, UINT32_MAX}};
  for (int i = 0; i < 7; ++i) {
    for (const auto& [value, fits] :
         {std::pair{limits[i][0], true}, {limits[i][1], true}, {limits[i][0] - 1, false}, {limits[i][1] + 1, false}}) {
      std::vector<ks::Argument> arguments(7, 0);
      arguments[i] = value;
      EXPECT_THAT(message_of([&] { k.launch({.threads = 1}, arguments); }),
                  HasSubstr(fits ? "nothing" : "'#" + std::to_string(i + 1)));
    }
  }
}

TEST_P(Launch, ArraysMustFitTheirPointers) {
  const ks::Kernel k = kernel(saxpy);
  const ks::Array y = zeros<float>(12);
  const auto refusal = [&](const ks::Array& a, const ks::Array& b) {
    return message_of([&] { k({.threads = 1}, a, b, 1, 1); });
  };
  EXPECT_THAT(refusal(y, zeros<double>(12)), HasSubstr("'x' is const float32*, and got an array of float64"));
  EXPECT_THAT(refusal(zeros<int>(12), y), HasSubstr("'y'"));
  EXPECT_THAT(refusal(y, y.reshape({3, 4}).transpose()),
              HasSubstr("'x' is const float32*, and got an array that is not contiguous"));
  EXPECT_THAT(refusal(y.slice(0, {}, {}, 2), y), HasSubstr("not contiguous"));
  EXPECT_THAT(refusal(y.reshape({3, 4}).slice(1, 0, 2), y), HasSubstr("not contiguous"));
  EXPECT_THAT(refusal(y.read_only(), y), HasSubstr("'y' is float32*, and got a read-only array"));
  EXPECT_THAT(refusal(y, zeros<float>(1).read_only()), HasSubstr("nothing"));
  for (const ks::DeviceInfo& other : ks::devices()) {
    if (other.id == GetParam()) continue;
    EXPECT_THAT(refusal(y, y.copy(ks::Device(other.id))),
                HasSubstr("'x' is const float32*, and got an array on " + other.id));
    EXPECT_THAT(message_of([&] { k(ks::Device(other.id).queue(), {.threads = 1}, y, y, 1, 1); }),
                HasSubstr("a queue of " + other.id));
  }
}

TEST_P(Launch, StructsAndVectorsMustHaveTheirSize) {
  struct Small {
    float a, b;
  };
  struct Right {
    float a, b, c;
  };
  const ks::Kernel k =
      kernel("struct S { float a, b, c; }; __global__ void k(S s, S* list, float4 v, float4* vectors, void* any) {}");
  const ks::Array list = array(std::vector<Right>(2)), floats = zeros<float>(9);
  const std::array v{1, 2, 3, 4};
  const auto refusal = [&](const auto&... args) { return message_of([&] { k({.threads = 1}, args...); }); };
  EXPECT_THAT(refusal(Right{}, list, v, floats.slice(0, 4, 8), floats), HasSubstr("nothing"));
  EXPECT_THAT(refusal(Small{}, list, v, nullptr, nullptr),
              HasSubstr("'s' is struct of 12 bytes, and got a struct of 8 bytes"));
  EXPECT_THAT(refusal(Right{}, array(std::vector<Small>(3)), v, nullptr, nullptr), HasSubstr("'list'"));
  EXPECT_THAT(refusal(Right{}, list, std::array{1, 2, 3}, nullptr, nullptr),
              HasSubstr("'v' is float32x4, and got 3 numbers"));
  EXPECT_THAT(refusal(Right{}, list, v, floats, nullptr), HasSubstr("'vectors'"));
  EXPECT_THAT(refusal(Right{}, list, v, floats.slice(0, 1, 5), nullptr), HasSubstr("not a multiple of 16"));
}

TEST_P(Launch, AViewPassesItsOffset) {
  const ks::Array y = zeros<float>(8);
  kernel(saxpy)({.threads = 3}, y.slice(0, 3, 6), array(counting<float>(8)).slice(0, 5, 8), 1, 3);
  EXPECT_THAT(y.to_vector<float>(), ElementsAre(0, 0, 0, 5, 6, 7, 0, 0));
}

TEST_P(Launch, GeometryMustFitTheDevice) {
  const ks::Kernel k = kernel(saxpy);
  const ks::Array y = zeros<float>(1);
  const auto refusal = [&](const ks::Geometry& geometry) { return message_of([&] { k(geometry, y, y, 1, 0); }); };
  EXPECT_THAT(refusal({}), HasSubstr("either threads or a grid"));
  EXPECT_THAT(refusal({.threads = 1, .grid = 1}), HasSubstr("not both"));
  EXPECT_THAT(refusal({.grid = 1}), HasSubstr("needs a block"));
  EXPECT_THAT(refusal({.threads = -1}), HasSubstr("at least 0"));
  EXPECT_THAT(refusal({.grid = 1, .block = 0}), HasSubstr("at least 1"));
  EXPECT_THAT(refusal({.grid = 1, .block = 1 << 20}), HasSubstr("exceeds the limit"));
  EXPECT_THAT(refusal({.grid = 1, .block = {1024, 1024}}), HasSubstr("1048576 threads"));
  EXPECT_THAT(refusal({.grid = {1, 70000}, .block = 1}), HasSubstr("allows 65535"));
  EXPECT_THAT(refusal({.threads = INT64_MAX}), HasSubstr("allows 2147483647"));
  EXPECT_THAT(refusal({.grid = 1, .block = 1, .shared = 1 << 30}), HasSubstr("shared memory"));
  EXPECT_GE(k.attributes().max_block_threads, k.attributes().best_block_threads);
  EXPECT_EQ(k.attributes().registers.value_or(0) > 0, on("cuda"));
}

TEST_P(Launch, NothingRunsInAnEmptyGrid) {
  const ks::Kernel k = kernel("__global__ void k(int* out, const float* none) { *out = 1; }");
  const ks::Array out = zeros<int>(1);
  for (const ks::Geometry& geometry : {ks::Geometry{.threads = 0}, {.threads = {3, 0}}, {.grid = 0, .block = 32}}) {
    k(geometry, out, ks::zeros({3, 0}, ks::DType::Float32, device()));
  }
  EXPECT_EQ(out.to_vector<int>()[0], 0);
}

TEST_P(Launch, ThreadsWithoutABlockRunExactlyOnce) {
  const char* sources[] = {
      R"(__global__ void k(int* out, int w, int h, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        atomicAdd(&out[((blockIdx.z * blockDim.z + threadIdx.z) * h + y) * w + x], 1 + (blockDim.y * gridDim.y != h)); })",
      R"(__kernel void k(__global int* out, int w, int h, int n) {
        atomic_inc(out + (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)); })",
      R"(__device__ int width() { return gridDim.x * blockDim.x; }
      __global__ void k(int* out, int w, int h, int n) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        atomicAdd(&out[((blockIdx.z * blockDim.z + threadIdx.z) * h + y) * width() + x], 1); })",
      "__global__ void k(int* out, int w, int h, int n) { atomicAdd(&out[(blockIdx.z * h + blockIdx.y) * w + "
      "blockIdx.x], 1); }"};
  for (const char* source : sources) {
    const ks::Kernel k = kernel(source);
    for (const auto [w, h, d] : {std::array{1, 1, 1}, {10007, 1, 1}, {33, 17, 1}, {5, 3, 67}}) {
      const int n = w * h * d;
      const ks::Array out = zeros<int>(n + 4096);
      k({.threads = {w, h, d}}, out, w, h, n);
      std::vector<int> expected(n + 4096);
      std::fill_n(expected.begin(), n, 1);
      ASSERT_EQ(out.to_vector<int>(), expected) << w << " " << h << " " << d << "\n" << source;
    }
  }
}

TEST_P(Launch, AGridStrideLoopCoversEverything) {
  const auto out = output<int>(R"(__global__ void k(int* out) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < 5000; i += (size_t)gridDim.x * blockDim.x) out[i] += 1;
  })",
                               5000, {.threads = 997});
  EXPECT_THAT(out, ::testing::Each(1));
}

TEST_P(Launch, GuardsOfAnyShapeKeepTheirMeaning) {
  const ks::Kernel k = kernel(R"(__global__ void k(short* out, int low, int high, int period) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < low) return;
    const int phase = x % period;
    if (x < high && phase < 40) { out[x] += x; }
  })");
  std::mt19937 random(3);
  for (int round = 0; round < 50; ++round) {
    const int low = random() % 300, high = random() % 500, period = 1 + random() % 200;
    const ks::Array out = zeros<short>(512);
    k({.threads = 500, .block = 128}, out, low, high, period);
    const std::vector<short> got = out.to_vector<short>();
    for (int x = 0; x < 512; ++x) ASSERT_EQ(got[x], x >= low && x < high && x % period < 40 ? x : 0);
  }
}

TEST_P(Launch, TheIndexKeepsItsValueAndTypeHoweverItIsSpelled) {
  const std::string source = R"(__global__ void k(long long* out) {
    const size_t a = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    const long long b = threadIdx.x + (long long)blockDim.x * blockIdx.x, c = blockIdx.x * blockDim.x + threadIdx.x;
    const int d = threadIdx.x;
    if (a >= 3) out[a] = b + 1000 * c + 1000000 * d;
  })";
  const std::vector<std::int64_t> got = output<std::int64_t>(source, 192, {.grid = 3, .block = 64});
  for (int x = 0; x < 192; ++x) ASSERT_EQ(got[x], x >= 3 ? 1001 * x + 1000000 * (x % 64) : 0);
}

TEST_P(Launch, AKernelThatDependsOnItsBlockMustBeGivenOne) {
  const std::pair<const char*, const char*> cases[] = {
      {"__shared__ int s[4]; s[0] = 1; *out = s[0];", "__shared__"},
      {"__syncthreads();", "__syncthreads"},
      {"out[threadIdx.x] = 1;", "threadIdx.x without blockIdx.x"},
      {"out[blockIdx.x * 4 + threadIdx.x] = 1;", "threadIdx.x without blockDim.x"},
      {"out[blockIdx.x] = blockIdx.y * blockDim.y + threadIdx.y;", "blockIdx.x without threadIdx.x"},
      {"atomicAdd(&out[blockIdx.x], INDEX);", "blockIdx.x outside"}};
  for (const auto& [body, reason] : cases) {
    const std::string source = std::string(
                                   "#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)\n"
                                   "__device__ void f(int* out) {") +
                               body + "} __global__ void k(int* out) { f(out); }";
    EXPECT_THAT(message_of([&] { output<int>(source, 4, {.threads = 4}); }), HasSubstr(reason));
  }
  EXPECT_THAT(
      message_of([&] { output<int>("__global__ void k(int* out) { extern __shared__ int s[]; *out = s[0]; }", 1); }),
      HasSubstr("no shared memory was given"));
}

TEST_P(Launch, AnAxisWithOnlyBlocksGetsABlockForEachThread) {
  const char* const sources[] = {
      R"(__global__ void k(int* out) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
        atomicAdd(&out[(z * 6 + y) * 5 + x], 1);
      })",
      R"(__global__ void k(int* out) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        atomicAdd(&out[(blockIdx.z * 6 + y) * gridDim.x * blockDim.x + x], 1);
      })",
      R"(__kernel void k(__global int* out) {
        const int x = get_group_id(0) * get_local_size(0) + get_local_id(0);
        atomic_inc(&out[(get_group_id(2) * get_num_groups(1) + get_group_id(1)) * 5 + x]);
      })"};
  for (const char* source : sources)
    EXPECT_EQ(output<int>(source, 90, {.threads = {5, 6, 3}}), std::vector<int>(90, 1)) << source;
}

TEST_P(Launch, WhatHoldsForAnyBlockNeedsNone) {
  const char* const source = R"(__global__ void k(int* out) {
    if (blockIdx.x == 0 && threadIdx.x == 0) atomicAdd(&out[7], 1);
    if (threadIdx.x == blockDim.x - 1 && blockIdx.x == gridDim.x - 1) atomicAdd(&out[7], 10);
    const int t = threadIdx.x, unused = blockIdx.x;
    for (int i = __mul24(blockDim.x, blockIdx.x) + t; i < 7; i += 2 * blockDim.x * gridDim.x) out[i] += 1;
  })";
  EXPECT_THAT(output<int>(source, 8, {.threads = 3}), ElementsAre(1, 1, 1, 0, 0, 0, 1, 11));
}

TEST_P(Launch, AnIndexMayBeBuiltInPieces) {
  const ks::Program program(R"(
    __device__ int first() { return blockIdx.x * blockDim.x; }
    __global__ void by_variable(int* out) {
      const int base = blockIdx.x * blockDim.x;
      out[base + threadIdx.x] += 1;
    }
    __global__ void by_steps(int* out) {
      int i;
      i = blockIdx.x;
      i *= blockDim.x;
      i = i + threadIdx.x;
      out[i] += 2;
    }
    __global__ void by_pointer(int* out) {
      out += blockIdx.x * blockDim.x;
      out[threadIdx.x] += 4;
    }
    __global__ void by_function(int* out) { out[first() + threadIdx.x] += 8; }
    __global__ void by_rows(int* out) {
      const int block = blockIdx.y * gridDim.x + blockIdx.x;
      out[block * blockDim.x + threadIdx.x] += 16;
    }
    __global__ void by_tiles(int* out) {
      const int block = blockIdx.x + blockIdx.y * gridDim.x;
      out[block * (blockDim.x * blockDim.y) + threadIdx.y * blockDim.x + threadIdx.x] += 32;
    }
    __global__ void dependent(int* out) { out[first() + threadIdx.x] = first(); })");
  const ks::Array out = array(std::vector<int>(701));
  for (const char* name : {"by_variable", "by_steps", "by_pointer", "by_function"})
    kernel(program, name)({.threads = 700}, out);
  for (const char* name : {"by_rows", "by_tiles"}) kernel(program, name)({.threads = {100, 7}}, out);
  std::vector<int> expected(700, 63);
  expected.push_back(0);
  EXPECT_EQ(out.to_vector<int>(), expected);
  EXPECT_THAT(message_of([&] { kernel(program, "dependent")({.threads = 700}, out); }),
              HasSubstr("blockIdx.x outside"));
}

TEST_P(Launch, MoreThanFourBillionThreads) {
  if (on("opencl") && !device().info().is_gpu) GTEST_SKIP() << "takes minutes on an OpenCL CPU driver";
  constexpr std::int64_t count = (1LL << 32) + 3;
  const ks::Kernel k = kernel(R"(__global__ void k(int* out, size_t first) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= first) out[i - first] += 1;
  })");
  const ks::Array out = zeros<int>(8);
  k({.threads = count}, out, count - 5);
  EXPECT_THAT(out.to_vector<int>(), ElementsAre(1, 1, 1, 1, 1, 0, 0, 0));
}

TEST_P(Launch, UncheckedTakesArgumentsAsTheyAre) {
  const ks::Array y = zeros<int>(1), x = array<float>({1});
  const std::array<ks::Argument, 4> arguments{y, x, 1.0F, 1};
  kernel(saxpy).launch_unchecked(device().queue(), {.threads = 1}, arguments);
  EXPECT_EQ(y.to_vector<int>()[0], 0x3f800000);
}

}  // namespace

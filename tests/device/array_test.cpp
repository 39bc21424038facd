// What only C++ shows of arrays. Their values are compared with NumPy's in tests/python.
#include <dlfcn.h>

#include <thread>
#include <utility>

#include "fixture.hpp"

ON_EVERY_DEVICE(Arrays);

using ks::DType;
using ks::Slice;

TEST_P(Arrays, AnExpressionTakesNoMemoryUntilItIsNeeded) {
  const ks::Array x = array(counting<float>(100000));
  const std::uint64_t before = device().memory_use().in_buffers;
  const ks::Array z = 2 * x + x * sin(x);
  EXPECT_EQ(z.dtype(), DType::Float32);
  EXPECT_NEAR(sum(z - x * sin(x)).item<double>(), 99999.0 * 100000, 2e3);
  EXPECT_TRUE(z.is_pending());
  EXPECT_EQ(device().memory_use().in_buffers, before);
  EXPECT_FLOAT_EQ(z[3].item<float>(), 6 + 3 * std::sin(3.0F));
  EXPECT_FALSE(z.is_pending());
}

TEST_P(Arrays, AnUpdateInPlaceNeedsNoOtherArray) {
  const ks::Array x = array(counting<float>(100000));
  device().release_memory();
  x.assign(x * 2 + x * x);
  x += x * 0.5;
  EXPECT_EQ(device().memory_use().in_pool, 0U);
  EXPECT_EQ(x[4].item<float>(), 36);
}

TEST_P(Arrays, AChangedNumberOrSizeCompilesNothing) {
  const auto work = [&](std::int64_t size, double factor) {
    const ks::Array x = ks::ones({size + 1}, DType::Float32, device())[Slice{size % 2, size % 2 + size}];
    const ks::Array y = (x * factor - 1).copy();
    EXPECT_EQ(sum(y + factor).item<float>(), static_cast<float>(size * (2 * factor - 1)));
    EXPECT_EQ(cumsum(y)[-1].item<float>(), static_cast<float>(size * (factor - 1)));
  };
  work(1000, 3);
  const std::uint64_t built = ks::programs_built();
  for (const std::int64_t size : {1, 2, 31, 4096, 1000003}) work(size, size % 5);
  EXPECT_EQ(ks::programs_built(), built);
  (ks::ones({3}, DType::Float32, device()) * 3 * 4 * 5 - 6).evaluate();
  EXPECT_EQ(ks::programs_built(), built + 1);
}

TEST_P(Arrays, ALoopThatExtendsAndReducesSettlesOnAFewKernels) {
  ks::Array x = zeros<int>(10);
  const std::uint64_t built = ks::programs_built();
  for (int step = 1; step <= 50; ++step) {
    x = x + 1;
    ASSERT_EQ(max(x).item<int>(), step);
  }
  EXPECT_LE(ks::programs_built(), built + 2);
}

TEST_P(Arrays, EveryKindOfWriteComesAfterPendingReads) {
  const ks::Array x = zeros<int>(2);
  const ks::Queue other(device());
  const ks::Program program("__device__ int v[2]; __global__ void k(int* x) { x[threadIdx.x] = v[threadIdx.x] = 4; }");
  const std::vector<int> threes{3, 3};
  const std::function<void()> writes[] = {[&] { other.fill(x, 1); },
                                          [&] { device().queue().copy(x, array<int>({2, 2})); },
                                          [&] { other.upload(x, threes.data(), 8); }};
  std::vector<ks::Array> seen;
  for (const auto& write : writes) seen.push_back(x + 10), write();
  seen.push_back(x + 10);
  seen.push_back(ks::Array(program.variable("v", device())) + 10);
  kernel(program)(other, {.grid = 1, .block = 2}, x);
  EXPECT_THAT(concatenate(seen).to_vector<int>(), ElementsAre(10, 10, 11, 11, 12, 12, 13, 13, 10, 10));
  EXPECT_THAT(x.to_vector<int>(), ElementsAre(4, 4));
}

TEST_P(Arrays, AWriteThroughAnAddressComesAfterPendingReads) {
  if (!device().info().has_addresses) GTEST_SKIP() << "the device has no addresses";
  const ks::Array x = zeros<int>(1);
  const ks::Array before = x + 1;
  const ks::Array pointers = array<std::uint64_t>({x.view().address()});
  const ks::Array after = x + 2;
  EXPECT_FALSE(before.is_pending() || after.is_pending());

  const ks::Array y = zeros<int>(1);
  kernel("__global__ void k(int** to, int* y) { *to = y; }")({.threads = 1}, pointers, y);
  const ks::Array unseen = y + 3;
  kernel("__global__ void k(int** to) { **to = 50; }")({.threads = 1}, pointers);
  EXPECT_THAT(concatenate(std::vector{unseen, y}).to_vector<int>(), ElementsAre(3, 50));
}

TEST_P(Arrays, HandlesShareElements) {
  const ks::Array sum = array<int>({1, 2, 3, 4}) + 1;
  const ks::Array alias = sum;  // NOLINT(performance-unnecessary-copy-initialization): the copy is what is tested.
  alias.reshape({2, 2}).set({ks::ellipsis, 0}, 0);
  add_at(sum, {array<int>({1, 1, -1})}, 10);
  EXPECT_THAT(sum.to_vector<int>(), ElementsAre(0, 23, 0, 15));
  const ks::Array converted = sum.astype(DType::Int32);
  converted.assign(7);
  EXPECT_EQ(sum[1].item<int>(), 23);
  EXPECT_THAT(message_of([&] { sum.item<int>(); }), HasSubstr("the shape is (4,)"));
  EXPECT_THAT(message_of([&] { sum.assign(array<std::complex<float>>({1})); }), HasSubstr("take its real part"));
}

TEST_P(Arrays, TakeFloatsAsFloatsAndPrint) {
  static_assert(!std::is_convertible_v<float, ks::Axes> && !std::is_convertible_v<bool, ks::Axes>);
  const ks::Array x = ks::arange(0.5, 4, 1, DType::Float32, device()).reshape({2, 2});
  x.set(x > 3, 0);
  std::ostringstream text;
  text << x << '\n' << x[0] << '\n' << array(counting<int>(2000));
  EXPECT_EQ(
      text.str(),
      "float32 (2, 2)\n0.5 1.5\n2.5 0\nfloat32 (2,) 0.5 1.5\nint32 (2000,) 0 1 2 3 4 ... 1995 1996 1997 1998 1999");
}

TEST_P(Arrays, MoveBetweenDevicesOnlyWhenTold) {
  if (on("cpu")) GTEST_SKIP() << "this needs a second device";
  const ks::Array here = array<int>({1, 2, 3});
  const ks::Array there = flip(here + 1).copy(ks::Device("cpu"));
  EXPECT_THAT(message_of([&] { here + there; }), AllOf(HasSubstr(GetParam()), HasSubstr("cpu")));
  here.assign(there);
  EXPECT_THAT(here.to_vector<int>(), ElementsAre(4, 3, 2));
}

TEST_P(Arrays, ThreadsShareAPendingArray) {
  const ks::Array shared = array(counting<int>(1000)) * 2;
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i) {
    threads.emplace_back([&, i] {
      for (int round = 0; round < 20; ++round) {
        const ks::Array own = shared + i;
        own += 1;
        EXPECT_EQ(sum(own).item<int>(), 999000 + 1000 * (i + 1));
        EXPECT_EQ(shared[round].item<int>(), 2 * round);
      }
    });
  }
}

// The portable kernels give the same values, so only this shows that a library did the work: nothing was built.
TEST_P(Arrays, ProductsAndTransformsUseTheLibrariesPresent) {
  const auto is_installed = [](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(), [](const char* name) { return dlopen(name, RTLD_LAZY) != nullptr; });
  };
  const bool has_products = on("cuda") ? is_installed({"libcublas.so.13", "libcublas.so.12"})
                                       : is_installed({on("cpu") ? "libopenblas.so.0" : "libclblast.so.1"});
  if (!has_products) GTEST_SKIP() << "no library of products is installed";
  const ks::Array x = array(counting<float>(32 * 32)).reshape({32, 32});
  const ks::Array twos = ks::full({32, 32}, 2, DType::Float32, device());
  const std::uint64_t built = ks::programs_built();
  EXPECT_EQ(matmul(x, twos)[0][0].item<float>(), 31 * 32);
  if (on("cuda") && is_installed({"libcufft.so.12", "libcufft.so.11"})) {
    EXPECT_NEAR(ks::fft::rfft2(twos)[0][0].item<std::complex<float>>().real(), 2048, 1e-3);
  }
  EXPECT_EQ(ks::programs_built(), built);
}

// Small arrays that broadcast to a large one, which is never stored.
TEST_P(Arrays, ReduceMoreThanTwoToThe32) {
  const ks::Array column = array(counting<int>(66000)).reshape({-1, 1});
  const ks::Array row = array(counting<int>(66001));
  EXPECT_EQ(sum(column <= row).item<std::int64_t>(), 66001LL * 66002 / 2 - 1);
}

TEST_P(Arrays, HoldMoreThanTwoToThe32) {
  const std::int64_t count = (std::int64_t{1} << 32) + 5;
  if (!device().info().is_gpu && std::getenv("KERNSMITH_TEST_LARGE") == nullptr)
    GTEST_SKIP() << "set KERNSMITH_TEST_LARGE=1";
  if (std::cmp_less(device().info().max_allocation, count)) GTEST_SKIP() << "the device is too small";
  const ks::Array x = (ks::arange(count, DType::Int64, device()) % 251).astype(DType::UInt8).evaluate();
  const std::int64_t rest = count % 251;
  EXPECT_EQ(sum(x).item<std::int64_t>(), count / 251 * (250 * 251 / 2) + rest * (rest - 1) / 2);
  EXPECT_EQ(bincount(x * 0)[0].item<std::int64_t>(), count);
  const ks::Scan wrapping("const unsigned char* x", {.dtype = DType::UInt8, .map = "x[i]"});
  EXPECT_EQ(wrapping(x)[-1].item<int>(), sum(x).item<std::int64_t>() % 256);
  x.set({array<std::int64_t>({count - 2})}, 255);
  EXPECT_EQ(argmax(x).item<std::int64_t>(), count - 2);
  EXPECT_EQ(x.reshape({3, -1}).transpose().copy()[-2][2].item<int>(), 255);
  if (std::cmp_greater(device().info().max_allocation, 16 * count)) {
    EXPECT_EQ(cumsum(x.reshape({3, -1}), 1)[-1][-1].item<std::int64_t>(),
              sum(x[Slice{count / 3 * 2}]).item<std::int64_t>());
    device().release_memory();
    EXPECT_THAT(nonzero(x == 255)[0].to_vector<std::int64_t>(), ElementsAre(count - 2));
    device().release_memory();
    EXPECT_THAT(sort(x)[Slice{-2}].to_vector<std::uint8_t>(), ElementsAre(250, 255));
  }
  device().release_memory();
}

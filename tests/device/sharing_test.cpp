// Memory that is known by its address, interrupted waits, and folds of structs.
#include <thread>

#include "fixture.hpp"

ON_CUDA_AND_CPU(Sharing);

TEST_P(Sharing, AnAddressWithinABufferIsThatBuffer) {
  const ks::Array x = array<int>({0, 1, 2, 3, 4, 5});
  const std::uint64_t address = x.view().address();
  const ks::View back = ks::View::at(address + 16, ks::DType::Int32, {3}, {-8}, device());
  EXPECT_EQ(back.buffer(), x.view().buffer());
  EXPECT_THAT(ks::Array(back).to_vector<int>(), ElementsAre(4, 2, 0));
  EXPECT_THROW(ks::View::at(address + 16, ks::DType::Int32, {3}, {4}, device()), ks::ArgumentError);
  EXPECT_THROW(ks::View::at(address, ks::DType::Int32, {3}, {INT64_MAX}, device()), ks::ArgumentError);
}

TEST_P(Sharing, ForeignMemoryKeepsItsOwnerUntilTheWorkIsDone) {
  auto pinned = std::make_shared<ks::PinnedBuffer>(64, device());
  const std::weak_ptr<ks::PinnedBuffer> owner = pinned;
  const ks::PinnedBuffer memory = *pinned;
  const auto address = reinterpret_cast<std::uint64_t>(memory.data());
  {
    const ks::Array x = ks::View::at(address + 4, ks::DType::Float32, {8}, {4}, device(), std::move(pinned));
    x.assign(7);
    EXPECT_FALSE(owner.expired());
    EXPECT_THROW(kernel("__global__ void k(float4* x) {}")({.threads = 1}, x), ks::ArgumentError);
  }
  device().synchronize();
  EXPECT_TRUE(owner.expired());
  EXPECT_EQ(memory.as<float>()[8], 7);
}

TEST_P(Sharing, AnInterruptEndsAWaitOrALaunch) {
  const ks::PinnedBuffer pinned(4, device());
  volatile int& flag = pinned.as<int>()[0];
  flag = 0;
  const ks::View shared = ks::View::at(reinterpret_cast<std::uint64_t>(&flag), ks::DType::Int32, {1}, {4}, device());
  const ks::Kernel endless = kernel("__global__ void k(volatile int* flag) { *flag = 1; while (*flag != 2); }");
  ks::Interrupt interrupt;
  {
    const ks::Interrupt::Scope scope(&interrupt);
    const std::jthread asker([&] {
      while (flag != 1) std::this_thread::yield();
      interrupt.request();
    });
    EXPECT_THROW((endless({.grid = 1, .block = 1}, shared), device().synchronize()), ks::InterruptedError);
  }
  flag = 2;
  EXPECT_THAT(output<int>("__global__ void k(int* x) { *x = 3; }", 1), ElementsAre(3));
}

ON_EVERY_DEVICE(OwnTypes);

TEST_P(OwnTypes, AreFoldedAndScanned) {
  struct Span {
    int low, high, count;
  };
  std::vector<int> values(70001);
  std::mt19937 random(3);
  for (int& value : values) value = static_cast<int>(random() % 1000000);
  const ks::Folding folding{.map = "span(x[i], x[i], 1)",
                            .combine = "span(min(a.low, b.low), max(a.high, b.high), a.count + b.count)",
                            .neutral = "span(INT_MAX, 0, 0)",
                            .type = "Span"};
  const ks::SnippetOptions options{.preamble =
                                       "typedef struct { int low, high, count; } Span;\n"
                                       "__device__ Span span(int l, int h, int n) { Span s = {l, h, n}; return s; }"};
  const std::vector<Span> totals = ks::Scan("const int* x", folding, options)(array(values)).to_vector<Span>();
  Span expected{INT32_MAX, 0, 0};
  for (const int value : values) {
    expected = {std::min(expected.low, value), std::max(expected.high, value), expected.count + 1};
    ASSERT_EQ(std::memcmp(&totals[expected.count - 1], &expected, sizeof expected), 0) << expected.count;
  }
  const Span total = ks::Reduction("const int* x", folding, options)(array(values)).to_vector<Span>().at(0);
  EXPECT_EQ(std::memcmp(&total, &expected, sizeof expected), 0);
}

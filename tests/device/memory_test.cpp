// Buffers, views, copies, queues and events.
#include <thread>

#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Memory);

constexpr const char* slow_add = R"(__global__ void k(int* y, const int* x, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned noise = 4 * i;
  for (int r = 0; r < rounds; ++r) noise = noise * noise + 1;
  y[i] += x[i] + (noise == 7);
})";

TEST_P(Memory, CopiesBetweenEveryPairOfOrders) {
  const auto make = [&](bool fortran) {
    return fortran ? zeros<int>(12).reshape({4, 3}).transpose() : zeros<int>(12).reshape({3, 4});
  };
  const std::vector<int> values = counting<int>(12);
  for (const int orders : {0, 1, 2, 3}) {
    const ks::Array from = make(orders & 1), to = make(orders & 2);
    device().queue().upload(from, values.data(), 48);
    to.assign(from);
    EXPECT_EQ(to.to_vector<int>(), values);
    EXPECT_EQ(to.transpose().to_vector<int>()[1], 4);
  }
}

TEST_P(Memory, RandomSlicesReadAndWriteTheirOwnElements) {
  std::mt19937 random(5);
  for (int round = 0; round < 100; ++round) {
    std::vector<int> expected = counting<int>(50);
    const ks::Array whole = array(expected).reshape({5, 10});
    const int top = random() % 5, left = random() % 10, right = random() % 11, step = 1 + random() % 3;
    const ks::Array part = whole.slice(0, top, {}, -step).slice(1, left - 10, right, step);
    std::vector<int> inside;
    for (int row = top; row >= 0; row -= step) {
      for (int column = left; column < right; column += step)
        inside.push_back(std::exchange(expected[10 * row + column], -1));
    }
    ASSERT_EQ(part.to_vector<int>(), inside);
    device().queue().fill(part, -1);
    ASSERT_EQ(whole.to_vector<int>(), expected);
  }
}

TEST_P(Memory, OverlappingCopyReadsBeforeItWrites) {
  const ks::Array x = array(counting<int>(300000));
  x.slice(0, 1, {}).assign(x.slice(0, 0, -1));
  EXPECT_EQ(x.slice(0, 1, {}).to_vector<int>(), counting<int>(299999));
}

TEST_P(Memory, FillsWithPatternsOfEveryWidth) {
  const auto check = [&](auto value) {
    using T = decltype(value);
    EXPECT_THAT(ks::full({70001}, value, ks::dtype_of<T>(), device()).template to_vector<T>(), ::testing::Each(value));
  };
  check(true), check(std::int16_t{-300}), check(1.5F), check(0.1), check(std::complex<double>(1, -2));
  EXPECT_THAT(message_of([&] { ks::full({1}, 300, ks::DType::UInt8, device()); }), HasSubstr("outside the range"));
}

TEST_P(Memory, EmptyArraysAndImpossibleShapes) {
  for (const ks::Shape& shape : {ks::Shape{0}, {3, 0}}) {
    const ks::Array x = ks::zeros(shape, ks::DType::Float32, device());
    EXPECT_EQ(x.transpose().copy().slice(0, 0, 5).to_vector<float>().size(), 0);
  }
  EXPECT_THAT(message_of([&] { ks::empty({2, -1}, ks::DType::Bool, device()); }), HasSubstr("negative"));
  EXPECT_THAT(message_of([&] { ks::empty({1LL << 40, 1LL << 40}, ks::DType::Bool, device()); }), HasSubstr("2^63"));
  EXPECT_THROW(ks::View(ks::Buffer(16, device()), ks::DType::Int32, {2}, {16}, 0), ks::ArgumentError);
  EXPECT_THROW(ks::View(ks::Buffer(16, device()), ks::DType::Int32, {2}, {-4}, 0), ks::ArgumentError);
  EXPECT_THAT(message_of([&] { zeros<int>(1).to_vector<float>(); }), HasSubstr("int32 as float32"));
}

TEST_P(Memory, LargeTransfersArriveWhole) {
  const std::vector<std::uint32_t> values = counting<std::uint32_t>(9'000'001);
  const ks::Array x = zeros<std::uint32_t>(9'000'004);
  device().queue().upload(x.slice(0, 3, {}), values.data(), 4 * values.size());
  EXPECT_TRUE(x.slice(0, 3, {}).to_vector<std::uint32_t>() == values);
  EXPECT_THAT(x.slice(0, 8'000'003, 8'000'005).to_vector<std::uint32_t>(), ElementsAre(8'000'000, 8'000'001));
}

TEST_P(Memory, MoreThanFourBillionBytes) {
  constexpr std::int64_t count = (1LL << 32) + 1;
  if (device().info().max_allocation < 6ULL << 30 || device().info().memory < 16ULL << 30)
    GTEST_SKIP() << "needs 16 GiB";
  const ks::Array x = ks::full({count}, 7, ks::DType::UInt8, device());
  kernel("__global__ void k(unsigned char* x) { *x += 1; }")({.threads = 1}, x.slice(0, -1, {}));
  EXPECT_THAT(x.slice(0, -3, {}).to_vector<std::uint8_t>(), ElementsAre(7, 7, 8));
  EXPECT_THAT(x.slice(0, 0, 1).to_vector<std::uint8_t>(), ElementsAre(7));
  // Fills, uploads and copies that start at, and reach across, the limits of 32-bit offsets.
  for (const std::int64_t edge : {1LL << 31, (1LL << 32) - 4}) {
    const auto part = [&](int begin, int end) { return x.slice(0, edge + begin, edge + end); };
    device().queue().fill(part(-1, 2), 1);
    device().queue().upload(part(2, 3), "\2", 1);
    part(3, 5).assign(part(1, 3));
    EXPECT_THAT(part(-2, 5).to_vector<std::uint8_t>(), ElementsAre(7, 1, 1, 1, 2, 1, 2));
  }
  EXPECT_THAT(x.copy().slice(0, -7, {}).to_vector<std::uint8_t>(), ElementsAre(7, 1, 1, 1, 2, 1, 2));
}

TEST_P(Memory, ThePoolReusesAndReleases) {
  device().release_memory();
  const std::uint64_t before = device().memory_use().in_buffers;
  for (int i = 0; i < 100; ++i) zeros<float>(1 << 18);
  EXPECT_EQ(device().memory_use().in_pool, 1 << 20);
  EXPECT_EQ(device().memory_use().in_buffers, before);
  device().release_memory();
  EXPECT_EQ(device().memory_use().in_pool, 0);
}

TEST_P(Memory, RunningOutIsAnErrorThatLeavesTheDeviceUsable) {
  EXPECT_THAT(message_of<ks::OutOfMemoryError>([&] { ks::Buffer(1ULL << 50, device()); }),
              HasSubstr("1 PiB on " + GetParam()));
  const std::size_t piece = std::min(device().info().max_allocation, device().info().memory / 5);
  EXPECT_THAT(message_of<ks::OutOfMemoryError>([&] {
                std::vector<ks::Buffer> held;
                while (held.size() < 1000) held.emplace_back(piece, device());
              }),
              HasSubstr("buffers hold"));
  const ks::Buffer of_another_size(piece / 4 * 3, device());
  EXPECT_THAT(array<int>({7}).to_vector<int>(), ElementsAre(7));
}

TEST_P(Memory, QueuesWaitForEachOtherWhereTheyShareABuffer) {
  const ks::Kernel k = kernel(slow_add);
  const ks::Queue queues[] = {ks::Queue(device()), ks::Queue(device()), device().queue()};
  std::vector<ks::Array> arrays;
  arrays.reserve(4);
  std::vector<int> expected{1, 2, 3, 4};
  for (const int value : expected) arrays.push_back(ks::full({256}, value, ks::DType::Int32, device()));
  std::mt19937 random(9);
  for (int step = 0; step < 60; ++step) {
    const unsigned to = random() % 4, from = (to + 1 + random() % 3) % 4;
    k(queues[random() % 3], {.threads = 256}, arrays[to], arrays[from], random() % 2 * 20000);
    expected[to] += expected[from];
    // The freed block goes straight to the next array, while the kernel may still read it.
    arrays[from] = ks::zeros({1}, ks::DType::Int32, device());
    arrays[from] = ks::empty({256}, ks::DType::Int32, device());
    queues[random() % 3].fill(arrays[from], expected[from] = step);
  }
  for (int i = 0; i < 4; ++i) EXPECT_THAT(arrays[i].to_vector<int>(), ::testing::Each(expected[i]));
}

TEST_P(Memory, WorkOutlivesItsHandles) {
  const ks::Array y = zeros<int>(256);
  for (int i = 0; i < 70; ++i)
    kernel(slow_add)(ks::Queue(device()), {.threads = 256}, y, ks::full({256}, 2, ks::DType::Int32, device()), 2000);
  EXPECT_THAT(y.to_vector<int>(), ::testing::Each(140));
}

TEST_P(Memory, PinnedCopiesAndEvents) {
  const ks::Kernel k = kernel(slow_add);
  const ks::Queue first(device()), second(device());
  const ks::PinnedBuffer pinned(2048, device());
  std::iota(pinned.as<int>().begin(), pinned.as<int>().end(), 0);
  const ks::Array x = zeros<int>(256), y = zeros<int>(256);
  const ks::Event start = first.record();
  first.upload(x, pinned, 1024);
  k(first, {.threads = 256}, y, x, 100000);
  const ks::Event end = first.record();
  second.wait(end);
  second.download(pinned, y);
  EXPECT_EQ(pinned.as<int>()[255], 511);
  EXPECT_GT(end.seconds_since(start), 0);
  EXPECT_TRUE(end.is_done());
  EXPECT_THAT(message_of([&] { first.upload(x, pinned, 1028); }), HasSubstr("do not fit"));
}

TEST_P(Memory, EightThreadsShareOneProgram) {
  const ks::Program program(slow_add);
  std::vector<std::vector<int>> results(8);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&, t] {
      const ks::Queue queue = t % 2 == 0 ? device().queue() : ks::Queue(device());
      const ks::Array y = zeros<int>(1024);
      for (int i = 0; i < 50; ++i)
        program.kernel("k", device())(queue, {.threads = 1024}, y, ks::full({1024}, t, ks::DType::Int32, device()), 0);
      results[t] = y.to_vector<int>();
    });
  }
  threads.clear();
  for (int t = 0; t < 8; ++t) EXPECT_EQ(results[t], std::vector<int>(1024, 50 * t));
}

}  // namespace

#include <chrono>
#include <thread>

#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Profiles);

ks::ProfileRow row_of(const ks::Profiler& profiler, const std::string& label) {
  for (const ks::ProfileRow& row : profiler.rows()) {
    if (row.label == label && row.kind != "compile" && row.kind != "cached") return row;
  }
  ADD_FAILURE() << "no row '" << label << "' in\n" << profiler.table();
  return {};
}

const char* const twice =
    "__global__ void k(float* y, const float* x) { int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] = 2 * x[i]; }";

TEST_P(Profiles, CountCallsAndWorkUnderLabels) {
  const ks::Array x = zeros<float>(1000), y = zeros<float>(1000);
  ks::Profiler profiler;
  const ks::Kernel k = kernel(twice);
  // More than are kept in flight.
  for (int i = 0; i < 5000; ++i) k({.threads = 1000}, y, x);
  {
    const ks::Section section("solve");
    k({.threads = 10, .label = "head", .work = {.bytes = 80, .flops = 10}}, y, x);
    y.assign(2 * x + ks::sin(x));
    ks::sum(x * x).item<float>();
  }
  profiler.stop();
  k({.threads = 1000}, y, x);

  const ks::ProfileRow plain = row_of(profiler, "k"), head = row_of(profiler, "solve/head");
  EXPECT_EQ(plain.calls, 5000);
  EXPECT_EQ(plain.bytes, 5000 * 8000);
  EXPECT_EQ(plain.device, GetParam());
  EXPECT_TRUE(plain.bytes_are_guessed && !head.bytes_are_guessed);
  EXPECT_DOUBLE_EQ(plain.bandwidth_share, plain.bytes / plain.seconds / ks::copy_bandwidth(device()));
  EXPECT_TRUE(plain.shortest * 5000 <= plain.seconds && plain.seconds <= plain.longest * 5000 && plain.seconds > 0);
  EXPECT_THAT((std::array{head.bytes, head.flops}), ElementsAre(80, 10));
  const ks::ProfileRow map = row_of(profiler, "solve/map(multiply, sin, add)");
  EXPECT_THAT((std::array{map.bytes, map.flops}), ElementsAre(8000, 3000));
  EXPECT_EQ(row_of(profiler, "solve/sum(multiply)").flops, 2000);
  EXPECT_EQ(row_of(profiler, "solve/download").kind, "transfer");
  EXPECT_THAT(profiler.table(), ::testing::ContainsRegex("\nk +(compile|cached) "));
  EXPECT_EQ(profiler.rows("calls")[0].label, "k");
  EXPECT_THAT(message_of([&] { profiler.table("speed"); }), HasSubstr("it has label, kind, device, calls"));
}

// Only an order that holds on any machine: the host's clock encloses the device's.
TEST_P(Profiles, TimesLieWithinTheHosts) {
  const ks::Kernel spin = kernel(
      "__global__ void k(unsigned* y, int n) { unsigned v = *y; for (int i = 0; i < n; ++i) v = v * v + i; *y = v; }");
  const ks::Array y = zeros<unsigned>(1);
  spin({.grid = 1, .block = 1}, y, 1);
  const ks::Profiler profiler;
  const auto start = std::chrono::steady_clock::now();
  spin({.grid = 1, .block = 1, .label = "long"}, y, 20000000);
  spin({.grid = 1, .block = 1, .label = "behind"}, y, 1);
  device().synchronize();
  const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const ks::ProfileRow first = row_of(profiler, "long"), second = row_of(profiler, "behind");
  // 40 million operations, each of which waits for the last.
  EXPECT_GT(first.seconds, 0.004);
  EXPECT_LT(first.seconds + second.seconds, 1.01 * elapsed);
  EXPECT_LT(second.waiting, 1.01 * elapsed);
  EXPECT_EQ(second.waiting > 0, !on("cpu"));
}

TEST_P(Profiles, ShowTheStepsInsidePlans) {
  const ks::Array x = zeros<float>(8), y = zeros<float>(8), flag = zeros<bool>(1);
  const ks::Kernel k = kernel(twice);
  const ks::Plan inner(device(), {.name = "inner"}), outer(device(), {.name = "outer"});
  inner.record([&] {
    const ks::Section section("part");
    k({.threads = 8}, y, x);
    flag.assign(true);
  });
  outer.record([&] { inner.run(3), outer.host([] {}, "log"), inner.run_until(flag); });
  outer.run(2);
  const ks::Profiler profiler;
  std::thread([&] { outer.run(5); }).join();
  EXPECT_EQ(row_of(profiler, "outer/inner/part/k").calls, 20);
  EXPECT_EQ(row_of(profiler, "outer/inner/part/k").bytes, 20 * 64);
  EXPECT_EQ(row_of(profiler, "outer/log").calls, 5);
}

}  // namespace

// A CPU turns threads into loops, drops their guards and joins blocks. None of that may show.
#include <random>

#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(ThreadLoops);

struct Window {
  int width, height, low, high, period;
};

// Each kernel adds `value` to the cells that pass its guard.
struct LoopCase {
  const char* guard;
  bool (*passes)(int x, int y, const Window&);
  const char* value;
  int (*expected)(int x, int y, int block);
};

std::string source_of(const LoopCase& each, bool is_opencl) {
  const std::string parameters = "int* out, int width, int height, int low, int high, int period) {";
  return (is_opencl ? "__kernel void k(__global " + parameters +
                          "const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);"
                    : "__global__ void k(" + parameters +
                          "const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + "
                          "threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;") +
         "if (" + each.guard + ") out[(z * height + y) * width + x] += " + each.value + "; }";
}

bool is_inside(int x, int y, const Window& w) { return x >= w.low && x < w.high && y > 0; }
bool is_in_stripe(int x, int /*y*/, const Window& w) { return x % w.period < 20 && x < w.high; }
constexpr const char* inside = "x >= low && x < high && y > 0";

void expect_each_thread_once(const ks::Kernel& k, const LoopCase& each) {
  std::mt19937 random(7);
  const auto below = [&](int most) { return static_cast<int>(random() % most); };
  // PoCL compiles a kernel again for each block.
  for (const ks::Dim3 block : {ks::Dim3{64, 1, 1}, ks::Dim3{5, 3, 2}}) {
    for (int round = 0; round < 40; ++round) {
      const ks::Dim3 grid{1 + below(round % 2 == 0 ? 300 : 6), 1 + below(4), 1 + below(2)};
      const auto width = int(grid.x * block.x), height = int(grid.y * block.y), depth = int(grid.z * block.z);
      const Window w{width, height, below(round % 3 == 0 ? width : 6),
                     round % 4 == 0 ? width - below(5) : below(width + 1), 1 + below(200)};
      std::vector<int> expected(std::size_t{1} * width * height * depth);
      const ks::Array out = ks::asarray(expected, k.device());
      k({.grid = grid, .block = block}, out, w.width, w.height, w.low, w.high, w.period);
      for (int i = 0; i < std::ssize(expected); ++i) {
        const int x = i % width, y = i / width % height;
        expected[i] = each.passes(x, y, w) ? each.expected(x, y, int(block.x)) : 0;
      }
      ASSERT_EQ(out.to_vector<int>(), expected) << each.guard << "; " << each.value << "; round " << round;
    }
  }
}

TEST_P(ThreadLoops, EachThreadThatPassesItsGuardRunsOnce) {
  const LoopCase cases[] = {
      {inside, is_inside, "1 + x", [](int x, int, int) { return 1 + x; }},
      {inside, is_inside, "1 + x * y", [](int x, int y, int) { return 1 + x * y; }},
      {"x % period < 20 && x < high", is_in_stripe, "1 + x", [](int x, int, int) { return 1 + x; }}};
  for (const LoopCase& each : cases) expect_each_thread_once(kernel(source_of(each, false)), each);
  expect_each_thread_once(kernel(source_of(cases[0], true)), cases[0]);
}

TEST_P(ThreadLoops, AKernelThatAsksForItsBlockGetsIt) {
  const auto in_block = [](int x, int, int block) { return 1 + x % block; };
  const LoopCase own{inside, is_inside, "1 + threadIdx.x", in_block}, helped{inside, is_inside, "place()", in_block},
      in_opencl{inside, is_inside, "1 + get_local_id(0)", in_block};
  expect_each_thread_once(kernel(source_of(own, false)), own);
  expect_each_thread_once(kernel("__device__ int place() { return 1 + threadIdx.x; }" + source_of(helped, false)),
                          helped);
  expect_each_thread_once(kernel(source_of(in_opencl, true)), in_opencl);
}

}  // namespace

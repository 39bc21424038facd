// Replays against graphs built with the CUDA driver alone, and against plain launches.
#include <cmath>

#include "backend/cuda/driver.hpp"
#include "bare_nvrtc.hpp"
#include "measure.hpp"

namespace bench {
namespace {

namespace cuda = ks::backend::cuda;

const char* const source = R"(
extern "C" __global__ void add(int* y, const int* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += (unsigned)x[i];
})";

/// A step: for each launch, the array that it adds to and the one that it reads.
struct Pattern {
  const char* name;
  std::vector<std::pair<int, int>> launches;
  /// If they are not one line: for each, how far back those are that it must wait for.
  std::vector<std::vector<int>> waits = {};
};

const std::vector<Pattern>& patterns() {
  static const std::vector<Pattern> all{
      {"one kernel", {{0, 1}}},
      {"a chain of 8", {{1, 0}, {2, 1}, {3, 2}, {4, 3}, {5, 4}, {6, 5}, {7, 6}, {0, 7}}},
      {"a diamond of 4", {{1, 0}, {2, 0}, {1, 2}, {0, 1}}, {{1}, {2}, {1, 2}, {1}}},
      {"4 that share nothing", {{0, 4}, {1, 5}, {2, 6}, {3, 7}}, {{4}}}};
  return all;
}

constexpr int width = 32;
constexpr int nodes = 1 << 16;

class State {
 public:
  explicit State(const ks::Device& device) : kernel(ks::Program(source).kernel("add", device)) {
    std::minstd_rand generator(1);
    for (std::vector<int>& values : expected_) {
      values.resize(width);
      for (int& value : values) value = static_cast<int>(generator());
      arrays.push_back(ks::asarray(values, device));
    }
    device.synchronize();
  }

  void step(const Pattern& pattern) const {
    for (const auto& [to, from] : pattern.launches)
      kernel({.grid = 1, .block = width}, arrays[to], arrays[from], width);
  }

  void check(const Pattern& pattern, std::int64_t steps) {
    for (std::int64_t step = 0; step < steps; ++step) {
      for (const auto& [to, from] : pattern.launches) {
        for (int i = 0; i < width; ++i) expected_[to][i] = static_cast<int>(0U + expected_[to][i] + expected_[from][i]);
      }
    }
    for (std::size_t i = 0; i < arrays.size(); ++i) require(arrays[i].to_vector<int>() == expected_[i], pattern.name);
  }

  ks::Kernel kernel;
  std::vector<ks::Array> arrays;

 private:
  std::array<std::vector<int>, 8> expected_;
};

// `count` launches: in one line, or `forked` with only the edges that the pattern needs.
cuda::ExecutableHandle hand_built(const Pattern& pattern, const State& state, int count, bool forked) {
  const cuda::Driver& api = cuda::driver();
  cuda::ModuleHandle module = nullptr;
  struct {
    cuda::FunctionHandle function = nullptr;
    unsigned grid[3] = {1, 1, 1}, block[3] = {width, 1, 1}, shared = 0;
    void** arguments = nullptr;
    void** extra = nullptr;
  } launch;
  cuda::check(api.load_module(&module,
                              compile_with_bare_nvrtc(source, state.kernel.device().info().architecture, false).data()),
              "load");
  cuda::check(api.get_function(&launch.function, module, "add"), "load");
  cuda::GraphHandle graph = nullptr;
  cuda::check(api.create_graph(&graph, 0), "make a graph");
  std::vector<cuda::NodeHandle> added(count);
  for (int i = 0; i < count; ++i) {
    const auto [to, from] = pattern.launches[i % pattern.launches.size()];
    std::uint64_t y = state.arrays[to].view().address(), x = state.arrays[from].view().address();
    int n = width;
    void* arguments[] = {&y, &x, &n};
    launch.arguments = arguments;
    std::vector<cuda::NodeHandle> earlier;
    for (const int back : forked ? pattern.waits[i % pattern.waits.size()] : std::vector{1}) {
      if (back <= i) earlier.push_back(added[i - back]);
    }
    cuda::check(api.add_launch(&added[i], graph, earlier.data(), earlier.size(), &launch), "add a node");
  }
  cuda::ExecutableHandle executable = nullptr;
  cuda::check(api.instantiate(&executable, graph, 0), "finish a graph");
  return executable;
}

void replays(const ks::Device& device, const Pattern& pattern) {
  const bool on_cuda = device.id().starts_with("cuda");
  const int rounds = on_cuda ? 7 : 3;
  const int count = on_cuda || device.id() == "cpu" ? nodes : nodes / 8;
  const std::int64_t steps = count / std::ssize(pattern.launches);
  State state(device);
  const ks::Plan plan(device);
  plan.record([&] { state.step(pattern); });
  std::vector<std::function<void()>> actions{[&] { plan.run(steps), device.synchronize(); },
                                             [&] {
                                               for (int i = 0; i < steps; ++i) state.step(pattern);
                                               device.synchronize();
                                             }};
  cuda::StreamHandle stream = nullptr;
  if (on_cuda) {
    cuda::check(cuda::driver().create_stream(&stream, 1), "make a stream");
    for (const int length : {128, 512, 2048}) {
      for (const bool forked : {false, true}) {
        if (forked && pattern.waits.empty()) continue;
        actions.emplace_back([&, length, graph = hand_built(pattern, state, length, forked)] {
          for (int i = 0; i < count / length; ++i) cuda::check(cuda::driver().replay(graph, stream), "replay");
          cuda::check(cuda::driver().synchronize_stream(stream), "wait");
        });
      }
    }
  }
  const std::vector<double> times = medians(rounds, actions);
  state.check(pattern, steps * (rounds + 1) * std::ssize(actions));
  const auto us = [&](double time) { return 1e6 * time / count; };
  const std::string work = fmt::format("A node of a plan, {}", pattern.name);
  report({.work = work,
          .figure = us(times[0]),
          .unit = "µs",
          .peer = "plain launches",
          .peer_figure = us(times[1]),
          .target = target_on("cuda", "at most 1.5 µs")});
  if (!on_cuda) return;
  report({.work = work,
          .figure = us(times[0]),
          .unit = "µs",
          .peer = "a hand-built graph",
          .peer_figure = us(*std::min_element(times.begin() + 2, times.end())),
          .target = "at most 1.1x",
          .headline = pattern.launches.size() == 8});
}

// What the parts of a plan add to a step of one small kernel.
void features(const ks::Device& device) {
  const std::int64_t steps = device.id().starts_with("opencl") ? 2048 : 32768;
  const ks::Kernel kernel = ks::Program(source).kernel("add", device);
  const ks::Array one = ks::ones({width}, ks::DType::Int32, device);
  const auto time = [&](const char* name, std::int64_t every,
                        const std::function<void(const ks::Plan&, const ks::Array&)>& more, bool until = false) {
    const ks::Array y = ks::zeros_like(one);
    const ks::Array flag = ks::zeros({}, ks::DType::Bool, device);
    const ks::Plan plan(device);
    plan.record([&] {
      kernel({.grid = 1, .block = width}, y, one, width);
      if (more) more(plan, y);
      if (until) flag.assign(y[0] % steps == 0);
    });
    std::optional<ks::Probe> probe;
    if (every > 0) probe = plan.probe(y, {.every = every});
    const double seconds = medians(3, {[&] {
                                     until ? require(plan.run_until(flag) == steps, name) : plan.run(steps);
                                     device.synchronize();
                                   }})[0];
    require(y[0].item<int>() == 4 * steps, name);
    if (probe) require(probe->samples()[{-1, 0}].item<int>() == 4 * steps, name);
    report({fmt::format("A step of one kernel {}", name), 1e6 * seconds / static_cast<double>(steps), "µs"});
  };
  const ks::Array other = ks::zeros_like(one);
  time("and a probe of each step", 1, {});
  time("and a probe of every 64th", 64, {});
  time("and one that reads the counter", 0,
       [&](const ks::Plan& plan, const ks::Array& y) { other.assign(y + plan.counter()); });
  time("and a copy", 0, [&](const ks::Plan&, const ks::Array& y) { other.assign(y); });
  time("and a fill", 0, [&](const ks::Plan&, const ks::Array&) { device.queue().fill(one, 1); });
  time("and an empty host step", 0, [&](const ks::Plan& plan, const ks::Array&) { plan.host([] {}); });
  time("and a test, until a flag", 0, {}, true);
}

void profiler_cost(const ks::Device& device) {
  const Pattern& pattern = patterns()[0];
  constexpr int count = 10000;
  constexpr int rounds = 15;
  State state(device);
  const auto launches = [&] {
    for (int i = 0; i < count; ++i) state.step(pattern);
    device.synchronize();
  };
  ks::Profiler profiler;
  profiler.stop();
  const auto in_sections = [&] {
    for (int i = 0; i < count; ++i) {
      const ks::Section section("step");
      state.step(pattern);
    }
    device.synchronize();
  };
  const auto times = medians(rounds, {launches, in_sections, [&] { profiler.resume(), launches(), profiler.stop(); }});
  state.check(pattern, std::int64_t{3} * count * (rounds + 1));
  require(profiler.rows().at(0).calls == std::uint64_t{count} * (rounds + 1), "the profiler's count");
  const auto us = [&](int i) { return 1e6 * times[i] / count; };
  report({"A launch, profiler off", us(0), "µs"});
  report({"A launch in a Section, profiler off", us(1), "µs", "no Section", us(0)});
  report({"A launch, profiler on", us(2), "µs", "profiler off", us(0)});
}

}  // namespace

void plans(const ks::Device& device) {
  for (const Pattern& pattern : patterns()) replays(device, pattern);
  features(device);
  profiler_cost(device);
}

}  // namespace bench

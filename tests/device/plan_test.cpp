#include <thread>

#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Plans);

const char* const axpy = R"(
__global__ void k(int* y, const int* x, int a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = (unsigned)y[i] + (unsigned)a * x[i];
})";

TEST_P(Plans, RecordingRunsNothingAndEachStepRunsAll) {
  const ks::Kernel add = kernel(axpy);
  const ks::Array x = array<int>({1, 2, 3}), y = zeros<int>(3), copy = zeros<int>(3), wide = zeros<double>(3);
  const ks::Plan plan(device());
  std::optional<ks::Array> twice;
  plan.record([&] {
    add({.threads = 3}, y, x, 2);
    y += 1;
    copy.assign(y);
    wide.assign(ks::full({3}, 0.1, ks::DType::Float64, device()) + ks::asarray({10.0, 20.0, 30.0}, device()));
    twice = 2 * y;
  });
  EXPECT_THAT(y.to_vector<int>(), ElementsAre(0, 0, 0));
  int steps = 0;
  for (const int count : {1, 0, 2, 7, 1000}) {
    plan.run(count);
    steps += count;
    EXPECT_THAT(copy.to_vector<int>(), ElementsAre(3 * steps, 5 * steps, 7 * steps));
    EXPECT_THAT(twice->to_vector<int>(), ElementsAre(6 * steps, 10 * steps, 14 * steps));
    EXPECT_EQ(plan.steps(), steps);
  }
  EXPECT_THAT(wide.to_vector<double>(), ElementsAre(0.1 + 10, 0.1 + 20, 0.1 + 30));
}

// Long arrays make a missing edge show, since the launches then overlap.
TEST_P(Plans, RandomStepsEqualPlainLaunches) {
  const ks::Kernel add = kernel(axpy);
  const std::int64_t size = device().info().is_gpu ? 1 << 20 : 1 << 10;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::array<std::vector<ks::Array>, 2> sets;
    for (unsigned i = 0; i < 8; ++i) {
      sets[0].push_back(array(random_values<int>(size, -1e9, 1e9, i)));
      sets[1].push_back(sets[0].back().copy());
    }
    const auto step = [&](const std::vector<ks::Array>& arrays) {
      std::mt19937 generator(seed);
      for (unsigned left = 1 + generator() % 12; left > 0; --left) {
        // Odd seeds keep to two groups that share nothing.
        const unsigned to = generator() % 8, kind = generator() % 8;
        const unsigned from = seed % 2 == 0 ? (to + 1 + generator() % 7) % 8 : to ^ (1 + generator() % 3);
        if (kind == 0) device().queue().fill(arrays[to].slice(0, 0, size / 2), left);
        if (kind == 1) arrays[to].assign(arrays[from]);
        if (kind == 2) arrays[to] ^= ks::flip(arrays[from]);
        if (kind > 2) add({.threads = size}, arrays[to], arrays[from], 2 * kind + 1);
      }
    };
    const ks::Plan plan(device());
    plan.record([&] { step(sets[0]); });
    plan.run(85);
    for (int i = 0; i < 85; ++i) step(sets[1]);
    for (int i = 0; i < 8; ++i) ASSERT_TRUE(sets[0][i].to_vector<int>() == sets[1][i].to_vector<int>()) << seed;
  }
}

TEST_P(Plans, HoldLibraryCallsReductionsScansAndSorts) {
  const ks::Array start = array(random_values<float>(64 * 64, -1, 1)).reshape({64, 64});
  const auto step = [](const ks::Array& x) {
    const ks::Array product = ks::matmul(x, x.transpose()) / 64 + ks::matmul(x, x) / 64;
    const ks::Array back = ks::fft::irfft(ks::fft::rfft(product) * 0.5F);
    x.assign(ks::tanh(back + ks::sort(x) + ks::cumsum(x, 0) / 64 - ks::mean(x)));
  };
  const ks::Array planned = start.copy(), plain = start.copy();
  const ks::Plan plan(device());
  const Warnings warnings;
  plan.record([&] { step(planned); });
  plan.run(7);
  for (int i = 0; i < 7; ++i) step(plain);
  EXPECT_THAT(planned.to_vector<float>(), ::testing::Pointwise(::testing::FloatNear(1e-4F), plain.to_vector<float>()));

  const ks::Array flag = zeros<bool>(1);
  const ks::Plan loop(device());
  loop.record([&] { step(planned), flag.assign(loop.counter() == 2); });
  EXPECT_EQ(loop.run_until(flag), 3);
  for (int i = 0; i < 3; ++i) step(plain);
  EXPECT_THAT(planned.to_vector<float>(), ::testing::Pointwise(::testing::FloatNear(1e-4F), plain.to_vector<float>()));
  EXPECT_EQ(warnings.text, "");
}

TEST_P(Plans, ScalarsChangeWithoutARebuild) {
  const ks::Kernel add = kernel(axpy);
  const ks::Array one = array<int>({1}), y = zeros<int>(1), z = zeros<double>(1), flag = zeros<bool>(1);
  const ks::Scalar a(std::int64_t{2}, device()), b(0.5, device());
  const ks::Plan plan(device());
  plan.record([&] { add({.threads = 1}, y, one, a), z += b, flag.assign(y % 7 == 0); });
  plan.run(100);
  const std::uint64_t built = ks::programs_built();
  a.set(-1), b.set(4);
  plan.run(100);
  a.set(1);
  EXPECT_EQ(plan.run_until(flag), 5);
  a.set(7);
  EXPECT_EQ(plan.run_until(flag), 1);
  EXPECT_EQ(y.item<int>(), 112);
  EXPECT_EQ(z.item<double>(), 50 + 4 * 106);
  EXPECT_EQ(ks::programs_built(), built);
  EXPECT_THAT(message_of([&] { a.set(0.5); }), HasSubstr("a scalar of int64 cannot take"));
  a.set(std::int64_t{1} << 40);
  EXPECT_THAT(message_of([&] { plan.run(); }), AllOf(HasSubstr("'a'"), HasSubstr("1099511627776")));
  EXPECT_THAT(message_of([&] { ks::Plan(device()).record([&] { device().queue().fill(z, b); }); }),
              HasSubstr("assign"));
  EXPECT_THAT(message_of([&] { ks::Plan(device()).record([&] { b.set(1); }); }), HasSubstr("between runs"));
}

TEST_P(Plans, TheCounterIsEachStepsNumber) {
  const ks::Kernel log = kernel("__global__ void k(long long* log, const long long* step) { log[*step] += *step; }");
  for (const std::optional<int> unroll : {std::optional<int>(), std::optional(1), std::optional(3)}) {
    const ks::Array logged = zeros<std::int64_t>(700), last = zeros<std::int64_t>(1).reshape({});
    const ks::Plan plan(device(), {.unroll = unroll});
    plan.record([&] { log({.grid = 1, .block = 1}, logged, plan.counter()), last.assign(plan.counter()); });
    plan.run(650);
    const ks::Array before = plan.counter() + 0;
    plan.run(50);
    EXPECT_EQ(logged.to_vector<std::int64_t>(), counting<std::int64_t>(700));
    EXPECT_EQ(last.item<int>(), 699);
    EXPECT_EQ(before.item<int>(), 650);
    plan.reset(10);
    plan.run(2);
    EXPECT_EQ(plan.counter().item<int>(), 12);
    EXPECT_EQ(logged[11].item<int>(), 22);
  }
}

TEST_P(Plans, NestAndCountTheirOwnSteps) {
  for (const int times : {1, 3, 600}) {
    const ks::Array sum = zeros<std::int64_t>(1);
    const ks::Plan inner(device()), middle(device()), outer(device());
    inner.record([&] { sum += inner.counter() + 1000000 * outer.counter(); });
    middle.record([&] { inner.run(times); });
    outer.record([&] { middle.run(2), sum *= -1; });
    outer.run(9);
    std::int64_t expected = 0;
    for (std::int64_t step = 0, count = 0; step < 9; ++step, expected *= -1) {
      for (int i = 0; i < 2 * times; ++i) expected += count++ + 1000000 * step;
    }
    EXPECT_EQ(sum.item<std::int64_t>(), expected);
    EXPECT_EQ(inner.steps(), 18 * times);
    // A counter and a probe that come late are served too.
    EXPECT_EQ(middle.counter().item<int>(), 18);
    const ks::Probe probe = middle.probe(sum);
    outer.run(2);
    EXPECT_EQ(middle.counter().item<int>(), 22);
    EXPECT_THAT(probe.steps(), ElementsAre(19, 20, 21, 22));
    EXPECT_EQ(probe.samples()[-1].item<std::int64_t>(), -sum.item<std::int64_t>());
  }
}

TEST_P(Plans, AreRecordedInsideOthers) {
  const ks::Array x = array<int>({1}), y = zeros<int>(1);
  const ks::Plan outer(device());
  outer.record([&] {
    const ks::Array twice = 2 * x;
    const ks::Plan inner(device());
    inner.record([&] { y += twice; });
    inner.run(3);
    x += 1;
  });
  outer.run(4);
  EXPECT_EQ(y.item<int>(), 3 * (2 + 4 + 6 + 8));
}

TEST_P(Plans, HostStepsSeeAndChangeTheState) {
  const ks::Kernel add = kernel(axpy);
  const ks::Array one = array<int>({1}), y = zeros<int>(1);
  const ks::Scalar a(1, device());
  std::vector<int> seen;
  const ks::Plan plan(device());
  plan.record([&] {
    const ks::Array before = y + 0;
    plan.host([&] {
      if (seen.size() == 4) throw std::runtime_error("enough");
      seen.push_back(y.item<int>());
      a.set(10 * (plan.counter().item<int>() + 1));
      y += 100;
    });
    add({.threads = 1}, y, one, a);
    y += before;
  });
  EXPECT_EQ(message_of<std::runtime_error>([&] { plan.run(10); }), "enough");
  EXPECT_THAT(seen, ElementsAre(0, 110, 340, 810));
  EXPECT_EQ(plan.steps(), 4);
}

TEST_P(Plans, RunUntilStopsAtTheVeryStep) {
  const ks::Array x = zeros<int>(1), flags = zeros<std::int64_t>(2), total = zeros<int>(1);
  const ks::Plan plan(device());
  plan.record([&] { x += 1, flags[1].assign((x % 777 == 0).astype(ks::DType::Int64) << 40); });
  const ks::Probe each = plan.probe(x, {.device_bytes = 800}), some = plan.probe(x, {.every = 100});
  EXPECT_EQ(plan.run_until(flags[1]), 777);
  EXPECT_EQ(plan.run_until(flags[1], 5), 5);
  EXPECT_EQ(plan.run_until(flags[1], 0), 0);
  EXPECT_EQ(each.samples().to_vector<int>(), counting<int>(782, 1));
  EXPECT_THAT(some.samples().to_vector<int>(), ElementsAre(100, 200, 300, 400, 500, 600, 700));
  const ks::Plan outer(device());
  outer.record([&] { plan.run_until(flags[1]), total += x; });
  outer.run(2);
  EXPECT_EQ(total.item<int>(), 5 * 777);
  EXPECT_THAT(message_of([&] { plan.run_until(x > 3); }), HasSubstr("no step of the plan 'plan' writes the flag"));
  EXPECT_THAT(message_of([&] { plan.run_until(flags); }), HasSubstr("one bool or integer"));
}

TEST_P(Plans, ProbesSampleAnyLayoutInBoundedMemory) {
  const ks::Array x = array(counting<int>(24)).reshape({2, 3, 4});
  const ks::Array bytes = zeros<std::uint8_t>(3), waves = zeros<std::complex<double>>(4);
  const ks::Plan plan(device());
  std::optional<ks::Probe> total;
  plan.record([&] {
    x += 100, bytes += 1, waves += std::complex(1.0, -2.0);
    total = plan.probe(ks::sum(x), {.every = 3, .device_bytes = 100});
  });
  const ks::Array part = x[{ks::Slice{}, ks::Slice{{}, {}, -2}, ks::Slice{1, 3}}].transpose();
  const ks::Probe strided = plan.probe(part, {.every = 7, .device_bytes = 1}), small = plan.probe(bytes, {.every = 40});
  const ks::Probe complex = plan.probe(waves[ks::Slice{0, 4, 2}], {.device_bytes = 4096}),
                  none = plan.probe(x[ks::Slice{0, 0}]);
  const std::vector<int> start = part.to_vector<int>();
  plan.run(100);
  EXPECT_EQ(total->samples().shape(), ks::Shape{33});
  const ks::MemoryUse before = device().memory_use();
  plan.run(1900);
  EXPECT_EQ(device().memory_use().in_buffers, before.in_buffers);

  std::vector<int> expected;
  for (int step = 7; step <= 2000; step += 7) {
    for (const int value : start) expected.push_back(value + 100 * step);
  }
  EXPECT_EQ(strided.samples().to_vector<int>(), expected);
  EXPECT_THAT(strided.samples().shape(), ElementsAre(285, 2, 2, 2));
  const auto totals = total->samples().to_vector<std::int64_t>();
  for (int i = 0; i < 666; ++i) ASSERT_EQ(totals.at(i), 276 + 2400 * 3 * (i + 1));
  const auto wave = complex.samples(device()).to_vector<std::complex<double>>();
  for (int i = 0; i < 4000; ++i) ASSERT_EQ(wave.at(i), std::complex(1.0, -2.0) * std::floor(i / 2.0 + 1));
  EXPECT_EQ((small.samples()[{-1, 2}].item<int>()), 2000 % 256);
  EXPECT_THAT(none.samples().shape(), ElementsAre(2000, 0, 3, 4));
  small.clear();
  plan.run(80);
  EXPECT_THAT(small.steps(), ElementsAre(2040, 2080));
  EXPECT_EQ((small.samples()[{0, 0}].item<int>()), 2040 % 256);
}

TEST_P(Plans, KeepAliveWhatTheyUse) {
  const ks::Array out = zeros<float>(4);
  const ks::PinnedBuffer result(16, device());
  std::optional<ks::Plan> plan(device());
  // Other threads free and allocate while the plan is recorded and its graphs are built.
  std::atomic<bool> stop = false;
  std::thread churn([&] {
    while (!stop) {
      const ks::Plan other(device());
      const ks::Array junk = ks::full({4}, -1, ks::DType::Float32, device());
      other.record([&] { junk.assign(-7), device().queue().fill(junk, -9); });
      other.run(2);
      device().release_memory();
    }
  });
  {
    const ks::Program program(R"(__constant__ float scale; texture<float, 1> table;
      __global__ void k(float* y, const float* x) { y[threadIdx.x] += scale * x[threadIdx.x] + tex1D(table, threadIdx.x); })");
    program.set("scale", 2, device());
    const ks::Texture table(array<float>({0, 0, 0, 0}));
    program.bind("table", table);
    const ks::PinnedBuffer input(16, device());
    std::ranges::fill(input.as<float>(), 10.0F);
    const ks::Array x = array<float>({1, 2, 3, 4});
    plan->record([&] {
      const ks::Array staged = ks::empty_like(x);
      device().queue().upload(staged, input);
      table.update(staged);
      kernel(program)({.grid = 1, .block = 4}, out, x + 1);
      device().queue().download(result, out);
    });
    EXPECT_THAT(message_of([&] { program.bind("table", table); }), HasSubstr("Texture::update"));
  }
  for (int i = 1; i <= 10; ++i) plan->run(i);
  stop = true;
  churn.join();
  plan->run(45);
  plan.reset();
  EXPECT_THAT(result.as<float>(), ElementsAre(1400, 1600, 1800, 2000));
}

TEST_P(Plans, AreInterruptedBetweenSteps) {
  const ks::Array x = zeros<std::int64_t>(1), y = zeros<std::int64_t>(1), never = zeros<bool>(1);
  const ks::Plan plan(device()), outer(device(), {.name = "outer"});
  plan.record([&] { x += 1, y += 2, never.assign(x < 0); });
  const ks::Probe probe = plan.probe(x, {.every = 20});
  std::thread other([&] {
    while (plan.steps() < 50) std::this_thread::yield();
    plan.interrupt();
  });
  EXPECT_THAT(message_of<ks::InterruptedError>([&] { plan.run(INT64_MAX); }), HasSubstr("was interrupted after"));
  other.join();
  EXPECT_EQ(x.item<std::int64_t>(), plan.steps());
  EXPECT_EQ(y.item<std::int64_t>(), 2 * plan.steps());
  EXPECT_EQ(probe.samples().size(), plan.steps() / 20);
  outer.record([&] { plan.run_until(never); });
  EXPECT_THAT(message_of<ks::InterruptedError>(
                  [&] { outer.run(1, {.progress = [&](std::int64_t, std::int64_t) { outer.interrupt(); }}); }),
              HasSubstr("inside the next"));
  plan.run(3);
  EXPECT_EQ(x.item<std::int64_t>(), plan.steps());
}

TEST_P(Plans, PendingArraysKeepTheirValues) {
  const ks::Array x = array<int>({1}), y = zeros<int>(1);
  const ks::Array used = 10 * x, unused = 20 * x;
  const ks::Plan plan(device());
  plan.record([&] {
    const ks::Array old = x * 1000;
    x += 1;
    y += used + old;
  });
  const ks::Array later = 30 * x;
  plan.run(3);
  EXPECT_EQ(y.item<int>(), 30 + 6000);
  EXPECT_THAT((std::vector{used.item<int>(), unused.item<int>(), later.item<int>()}), ElementsAre(10, 20, 30));
}

TEST_P(Plans, EachStepDrawsNewRandomNumbers) {
  const auto draws = [&](int unroll) {
    ks::Random random(5, device());
    const ks::Plan plan(device(), {.unroll = unroll});
    std::optional<ks::Probe> probe;
    plan.record([&] { probe = plan.probe(ks::concatenate({random.bits({4}), random.bits({4})})); });
    plan.run(50);
    return probe->samples().to_vector<std::uint64_t>();
  };
  const std::vector<std::uint64_t> values = draws(16);
  EXPECT_EQ(std::set(values.begin(), values.end()).size(), 400);
  EXPECT_EQ(draws(1), values);
}

TEST_P(Plans, IndicesAreCheckedAtTheEndOfARun) {
  const ks::Array table = array<int>({5, 6, 7}), index = array<int>({-2}), sum = zeros<int>(1);
  const ks::Plan plan(device());
  plan.record([&] { sum += table[index], index += 1; });
  plan.run(5);
  EXPECT_EQ(sum.item<int>(), 6 + 7 + 5 + 6 + 7);
  EXPECT_THAT(message_of([&] { plan.run(); }), HasSubstr("an index was out of range for axis 0 with extent 3"));
  index.assign(0);
  plan.run();
}

TEST_P(Plans, MistakesAreNamed) {
  ks::Array x = array<int>({1});
  const ks::Plan plan(device());
  EXPECT_THAT(message_of([&] { plan.run(); }), HasSubstr("call record() first"));
  EXPECT_THAT(message_of([&] { plan.record([&] { x += 1, x.item<int>(); }); }), HasSubstr("host step"));
  EXPECT_THAT(message_of([&] { plan.record([&] { plan.run(); }); }), HasSubstr("while it is recorded"));
  EXPECT_THAT(message_of([&] { plan.host([] {}); }), HasSubstr("inside its record()"));
  if (!on("cpu")) {
    EXPECT_THAT(message_of([&] { plan.record([] { ks::zeros({1}, ks::DType::Int32, ks::Device("cpu")); }); }),
                HasSubstr("cannot record work on cpu"));
  }
  EXPECT_EQ(x.item<int>(), 1);
  const Warnings warnings;
  plan.record([&] { x = x + 1; });
  EXPECT_THAT(warnings.text, HasSubstr("x.assign(x + 1)"));
  const ks::Probe constant = plan.probe(x * 2);
  EXPECT_THAT(warnings.text, HasSubstr("form it inside record()"));
  EXPECT_THAT(message_of([&] { plan.record([] {}); }), HasSubstr("has a step already"));
  EXPECT_THAT(message_of([&] { plan.run(-1); }), HasSubstr("-1 steps"));
  EXPECT_THAT(message_of([&] { return plan.probe(x, {.every = 0}); }), HasSubstr("every 0"));
  EXPECT_THAT(message_of([&] { ks::Plan(device(), {.unroll = 0}); }), HasSubstr("1 to 256"));
}

TEST_P(Plans, WarnOfHandlesThatDoNotComeBack) {
  ks::Array x = array<float>({1}), y = zeros<float>(1), result = zeros<float>(1);
  const ks::RaggedArray a(array<float>({2}), {{1, 1}}), in(x, {{1}}), out(y, {{1}});
  const auto warns = [&](const std::function<void()>& step) {
    const Warnings warnings;
    ks::Plan(device()).record(step);
    return !warnings.text.empty();
  };
  const auto half = [&] { y.assign(x + 1), std::swap(x, y); };
  EXPECT_FALSE(warns([&] { half(), half(); }));
  EXPECT_FALSE(warns([&] { ks::RaggedGemv(out, a, in)(); }));
  EXPECT_FALSE(warns([&] {
    ks::Array own = x;
    own = own + 1;
    result = own * ks::sum(ks::concatenate({x, y}));
  }));
#ifndef __SANITIZE_ADDRESS__  // It moves variables off the stack.
  EXPECT_TRUE(warns(half));
  const ks::Array kept = x;
  EXPECT_TRUE(warns([&] { x = x + 1; }));
#endif
  const auto member = std::make_unique<ks::Array>(array<float>({1}));
  EXPECT_TRUE(warns([&] { *member = *member + 1; }));
}

TEST_P(Plans, LeaveNothingUsableOfAFailedRecording) {
  const ks::Array x = array<int>({1, 2}), history = zeros<int>(6).reshape({3, 2});
  const ks::Plan plan(device());
  std::optional<ks::Array> total;
  std::optional<ks::Probe> probe;
  EXPECT_THAT(message_of([&] {
                plan.record([&] { total = ks::sum(x), probe = plan.probe(x), history[plan.counter()].assign(x); });
              }),
              HasSubstr("use set()"));
  EXPECT_THAT(message_of([&] { total->item<int>(); }), HasSubstr("that recording failed"));
  EXPECT_THAT(message_of([&] { probe->samples(); }), HasSubstr("a recording that failed"));
  const ks::Array never = zeros<bool>(1);
  plan.record([&] { x += 2, history.set(plan.counter(), x), never.assign(false); });
  plan.run(3);
  EXPECT_THAT(history.to_vector<int>(), ElementsAre(3, 4, 5, 6, 7, 8));
  EXPECT_THAT(message_of([&] { plan.run_until(never); }), HasSubstr("out of range"));
}

TEST_P(Plans, ProbesAreReadDuringARunAndEndWithTheirHandles) {
  const ks::Program program("__constant__ int step; __global__ void k(int* x) { *x += step; }");
  const ks::Array x = zeros<int>(1);
  const ks::Scalar minus_one(-1, device());
  const ks::Plan plan(device());
  plan.record([&] { program.set("step", -minus_one, device()), kernel(program)({.threads = 1}, x); });
  plan.run(2);
  const std::uint64_t before = device().memory_use().in_buffers;
  std::optional<ks::Probe> probe = plan.probe(x, {.device_bytes = 4096});
  std::thread reader([&] {
    for (std::size_t count = 0; count < 2000;) {
      const std::vector<int> samples = probe->samples().to_vector<int>();
      count = samples.size();
      EXPECT_TRUE(samples == counting<int>(count, 3));
    }
    plan.interrupt();
  });
  EXPECT_THROW(plan.run(INT64_MAX), ks::InterruptedError);
  reader.join();
  probe.reset();
  std::int64_t reported = 0;
  plan.run(10, {.progress = [&](std::int64_t steps, std::int64_t) { reported = steps; }});
  EXPECT_EQ(reported, 10);
  EXPECT_LT(device().memory_use().in_buffers, before + 4096);
  EXPECT_EQ(minus_one.value<double>(), -1);
}

TEST_P(Plans, AreDrawnWithOnlyTheNeededEdges) {
  const ks::Kernel add = kernel(axpy);
  const ks::Array a = zeros<int>(1), b = zeros<int>(1), c = zeros<int>(1), d = zeros<int>(1);
  const ks::Plan inner(device(), {.name = "in\"ner"}), plan(device());
  inner.record([&] { a += 1; });
  plan.record([&] {
    add({.threads = 1, .label = "top"}, a, d, 1);
    add({.threads = 1}, b, a, 1);
    add({.threads = 1}, c, a, 1);
    add({.threads = 1}, a, b, 1);
    inner.run(4);
  });
  const std::string dot = plan.dot();
  std::vector<std::string> edges;
  for (std::size_t at = 0; (at = dot.find(" -> n", at + 1)) != std::string::npos;)
    edges.push_back(dot.substr(at - 1, 1) + dot[at + 7]);
  EXPECT_THAT(edges, ::testing::UnorderedElementsAre("01", "02", "13", "23", "34"));
  EXPECT_THAT(dot, AllOf(HasSubstr("label=\"top\""), HasSubstr(R"(label="in\"ner x 4")"), HasSubstr("map(add)")));
}

}  // namespace

#include <filesystem>
#include <fstream>
#include <kernsmith/solvers/spiking.hpp>

#include "fixture.hpp"

namespace {

namespace sp = ks::spiking;

sp::Signal add_lif(sp::Model& model, const sp::Signal& current) {
  const std::int64_t size = current.size();
  const sp::Signal spikes = model.variable("spikes", size);
  model.add(sp::Neurons{sp::Lif{}, current, spikes, {model.variable("v", size), model.variable("rest", size)}});
  return spikes;
}

// Noise of both kinds drives neurons, whose spikes pass three kinds of filter.
sp::Model noisy_model() {
  sp::Model model;
  const sp::Signal current = model.variable("current", 40), past = model.variable("past", 40);
  model.add(sp::Noise{.target = current.slice(0, 20), .offset = 3, .scale = 2});
  model.add(sp::Noise{.target = current.slice(20, 40), .offset = 3, .scale = 2, .seed = 5});
  model.add(sp::FirFilter{model.lowpass(add_lif(model, current), 0.01), past, {0.5, 0.25, 0.25}});
  model.probe({.name = "out", .signal = model.lowpass(past, 2)});
  return model;
}

std::vector<float> samples_of(const sp::Simulation& simulation) {
  return simulation.take_samples(0).to_vector<float>();
}

ON_EVERY_DEVICE(Spiking);

TEST_P(Spiking, LifNeuronsFireAtTheRateOfTheFormula) {
  sp::Model model;
  const std::vector<double> currents = random_values<double>(300, 0.5, 20);
  const sp::Signal count = model.variable("count", 300);
  const sp::Signal spikes = add_lif(model, model.constant("current", currents));
  model.add(sp::Multiply{count, model.constant("dt", {0.001}), spikes});
  const sp::Simulation simulation(model, {.device = device()});
  simulation.run(2000);
  const std::vector<double> counts = simulation.read(count);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double rate = currents[i] > 1 ? 1 / (0.002 - 0.02 * std::log(1 - 1 / currents[i])) : 0;
    EXPECT_NEAR(counts[i], 2 * rate, 1.01) << currents[i];
  }
}

TEST_P(Spiking, ASlowFilterReachesItsGoalInSinglePrecision) {
  if (!device().info().has_float64) GTEST_SKIP() << "the device has no float64";
  sp::Model model;
  const sp::Signal out = model.lowpass(model.constant("in", {0.7}), 1.0);
  const sp::Simulation simulation(model, {.device = device()});
  simulation.run(15000);
  EXPECT_NEAR(simulation.read(out)[0], 0.7 * (1 - std::exp(-15.0)), 1e-7);
}

TEST_P(Spiking, ARunningTotalKeepsChangesBelowItsRounding) {
  sp::Model model;
  const std::vector<double> starts = random_values<double>(301, 1, 2),
                            changes = random_values<double>(301, -1e-8, 1e-8);
  const sp::Signal total = model.variable("total", 1, 301, starts), change = model.constant("change", changes);
  model.add(sp::Copy{total, change, true});
  model.add(sp::Copy{total.slice(1, 301, 2), change.slice(1, 301, 2), true});
  const sp::Simulation simulation(model, {.device = device()});
  simulation.run(1000);
  const std::vector<double> totals = simulation.read(total);
  for (std::size_t i = 0; i < totals.size(); ++i)
    EXPECT_NEAR(totals[i] - starts[i], (i % 2 ? 2000 : 1000) * changes[i], 1e-10) << i;
}

TEST_P(Spiking, RunsDoNotDependOnHowTheyAreCutAndRepeatAfterAReset) {
  const sp::Simulation simulation(noisy_model(), {.seed = 3, .device = device()});
  simulation.run(1500);
  const std::vector<float> whole = samples_of(simulation);
  simulation.reset();
  for (const int steps : {1, 0, 1100, 7, 392}) simulation.run(steps);
  EXPECT_EQ(samples_of(simulation), whole);
  simulation.reset(4);
  simulation.run(1500);
  const std::vector<float> other = samples_of(simulation);
  EXPECT_NE(other[other.size() - 21], whole[whole.size() - 21]);
  EXPECT_EQ(other.back(), whole.back());
}

TEST_P(Spiking, ACheckpointGoesOnWhereItWasTaken) {
  const sp::Simulation first(noisy_model(), {.seed = 3, .device = device()}),
      second(noisy_model(), {.seed = 9, .device = device()});
  first.run(101);
  const std::string checkpoint = first.checkpoint();
  samples_of(first);
  second.restore(checkpoint);
  first.run(200), second.run(200);
  EXPECT_EQ(second.steps(), 301);
  EXPECT_EQ(samples_of(first), samples_of(second));
  EXPECT_THAT(message_of<ks::FileError>([&] { sp::Simulation(sp::Model(), {.device = device()}).restore(checkpoint); }),
              HasSubstr("another model"));
  EXPECT_THAT(message_of<ks::FileError>([&] { second.restore(checkpoint.substr(0, 100)); }), HasSubstr("cut short"));
  EXPECT_EQ(second.steps(), 301);
}

TEST_P(Spiking, ASavedModelRunsAsTheOriginal) {
  const std::string path = ::testing::TempDir() + "spiking-" + std::to_string(getpid());
  noisy_model().save(path);
  const sp::Simulation original(noisy_model(), {.device = device()}), loaded(sp::load(path), {.device = device()});
  original.run(100), loaded.run(100);
  EXPECT_EQ(samples_of(original), samples_of(loaded));
  std::fstream(path).seekp(200).put('x');
  EXPECT_THAT(message_of<ks::FileError>([&] { sp::load(path); }), HasSubstr("checksum"));
  std::filesystem::remove(path);
}

TEST_P(Spiking, AValueThatIsNotFiniteNamesItsSignalAndEndsTheSamples) {
  sp::Model model;
  const sp::Signal x = model.variable("runaway", 1, 1, {1});
  model.add(sp::LinearFilter{model.constant("none", {0}), x, model.variable("state", 1, 1, {1}), {1e10}, {0}, {1}});
  model.probe({.name = "x", .signal = x});
  const sp::Simulation simulation(model, {.device = device()});
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT(message_of<ks::NonFiniteError>([&] { simulation.run(100); }),
                HasSubstr("'runaway' is not finite in step 5"));
  EXPECT_THAT(samples_of(simulation),
              ElementsAre(1, ::testing::FloatEq(1e10), ::testing::FloatEq(1e20), ::testing::FloatEq(1e30)));
  simulation.reset();
  simulation.run(2);
  EXPECT_EQ(simulation.steps(), 2);
}

TEST_P(Spiking, AHostStepSeesEachStepAndItsErrorKeepsTheSamples) {
  sp::Model model;
  const sp::Signal sum = model.variable("sum", 1), doubled = model.variable("doubled", 1);
  model.add(sp::Copy{sum, model.constant("one", {1}), true});
  model.add(sp::HostStep{"doubler", {sum}, {{doubled}}, [](std::span<const double> in, std::span<double> out) {
                           if (in[0] == 4) throw std::domain_error("four");
                           out[0] = 2 * in[0];
                         }});
  model.probe({.name = "doubled", .signal = doubled});
  const sp::Simulation simulation(model, {.device = device()});
  EXPECT_THROW(simulation.run(10), std::domain_error);
  EXPECT_THAT(samples_of(simulation), ElementsAre(2, 4, 6));
  EXPECT_EQ(simulation.host_costs().at(0).name, "doubler");
  EXPECT_THAT(message_of([&] { model.save("never"); }), HasSubstr("'doubler' runs on the host"));
}

TEST_P(Spiking, AThousandEnsemblesAreNoMoreLaunchesThanOne) {
  const auto launches = [&](int ensembles) {
    sp::Model model;
    for (int i = 0; i < ensembles; ++i) {
      const int size = 20 + i % 50;
      const sp::Signal current = model.variable("current", size), decoded = model.variable("decoded", 1);
      const sp::Signal weights = model.constant("weights", size, 1, random_values<double>(size, -1, 1));
      model.add(sp::Fill{current, 2});
      model.add(sp::Fill{decoded});
      model.add(sp::Dot{current, weights, model.lowpass(decoded, 0.01)});
      model.add(sp::Dot{decoded, weights.transpose(), add_lif(model, current)});
    }
    return sp::Simulation(model, {.device = device()}).batches();
  };
  EXPECT_THAT(launches(1000), ElementsAre("LIF neurons", "filters"));
  EXPECT_EQ(launches(1), launches(1000));
}

TEST(SpikingModels, RefuseWhatDoesNotFit) {
  sp::Model model;
  const sp::Signal a = model.variable("a", 3), b = model.variable("b", 3), c = model.constant("c", {1, 2});
  const auto refusal = [&](const sp::Operator& operation) { return message_of([&] { model.add(operation); }); };
  EXPECT_THAT(refusal(sp::Copy{a, c}), HasSubstr("'c' gives 2 elements, and the target 'a' takes 3"));
  EXPECT_THAT(refusal(sp::Fill{c}), HasSubstr("the constant 'c'"));
  EXPECT_THAT(refusal(sp::Copy{a, b, false, {0, 1, 3}}), HasSubstr("index 3"));
  EXPECT_THAT(refusal(sp::Neurons{sp::Lif{}, a, b}), HasSubstr("2 signals of state"));
  EXPECT_THAT(refusal(sp::Fill{{}, 1}), HasSubstr("missing"));
  EXPECT_THAT(message_of([&] { model.constant("d", {NAN}); }), HasSubstr("finite"));
  EXPECT_TRUE(model.operators().empty());

  model.add(sp::Copy{a, b});
  model.add(sp::Copy{b, a});
  EXPECT_THAT(message_of([&] { sp::Simulation(model, {.device = ks::Device("cpu")}); }),
              AllOf(HasSubstr("loop"), HasSubstr("'a'")));
}

}  // namespace

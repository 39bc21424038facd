#include <cmath>
#include <kernsmith/solvers/neurons.hpp>
#include <kernsmith/solvers/ode.hpp>

#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Equations);

TEST_P(Equations, ASweepFollowsItsFormula) {
  const ks::ode::Model model("x' = -k * x; x = 1; k = 1");
  const std::vector<double> rates = random_values<double>(100, 0.5, 2);
  const ks::ode::Result result =
      model.simulate({.times = ks::ode::even_times(2, 2), .statistics = true, .device = device()},
                     {.values = {{"x", 3}}, .table = {{{"k"}, array(rates).reshape({-1, 1})}}});
  ASSERT_EQ(result.failures(), 0);
  const auto values = result.values.value().to_vector<double>();
  for (std::size_t run = 0; run < rates.size(); ++run)
    EXPECT_NEAR(values[3 * run + 2], 3 * std::exp(-2 * rates[run]), 1e-5);
  EXPECT_EQ(result.statistics.value().mean[0], 3);
  EXPECT_THAT(message_of([&] { model.simulate({.times = {2, 1}, .device = device()}); }), HasSubstr("must rise"));
}

TEST_P(Equations, ASpikeArrivesAfterItsDelay) {
  namespace nr = ks::neurons;
  const nr::Group cells(2, "dv/dt = (drive - v) / tau : 1\ndrive : 1",
                        {.threshold = "v > 1", .reset = "v = 0", .constants = {{"tau", "10*ms"}}});
  cells.set("drive", std::vector{2.0, 0.0});
  const nr::Synapses synapses(cells, cells, {.on_pre = "v += 2", .delay = "1.5*ms"});
  synapses.connect({0}, {1});
  const nr::SpikeMonitor spikes(cells);
  const nr::Network network({synapses, spikes}, {.device = device()});
  network.run(0.01);
  EXPECT_THAT(spikes.cells(), ElementsAre(0, 1));
  EXPECT_THAT(spikes.times(), ElementsAre(::testing::DoubleEq(0.0069), ::testing::DoubleEq(0.0085)));

  const nr::Network newer({cells}, {.device = device()});
  EXPECT_THAT(message_of([&] { network.run(0.01); }), HasSubstr("belongs to a newer"));
}

}  // namespace

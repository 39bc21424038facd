// Differential equations, neurons, spiking networks and P systems.
#include <fstream>
#include <kernsmith/solvers/neurons.hpp>
#include <kernsmith/solvers/ode.hpp>
#include <kernsmith/solvers/snp.hpp>
#include <kernsmith/solvers/spiking.hpp>
#include <sstream>

#include "check.hpp"

namespace {

void use_ode() {
  namespace ode = ks::ode;
  std::ofstream("decay.ode") << "x' = -k * x; x = 1; k = 1; unused = 0";
  const ode::Model model = ode::load("decay.ode");
  const ode::Options options{.times = ode::even_times(1, 1),
                             .select = {"x"},
                             .start = 0,
                             .method = ode::parse_method("explicit"),
                             .dtype = ks::DType::Float64,
                             .rtol = 1e-8,
                             .atol = 1e-12,
                             .dt = {},
                             .max_steps = 1000,
                             .seed = 1,
                             .data = {2, 0},
                             .sigma = {1},
                             .summaries = true,
                             .statistics = true,
                             .keep_values = true,
                             .keep_runs = true,
                             .save = {},
                             .save_runs = {},
                             .checkpoint = {},
                             .batch = {},
                             .team = {},
                             .device = ks::Device::best(),
                             .progress = [](std::int64_t, std::int64_t) {}};
  const ode::Sweep sweep{.values = {{"x", 2}},
                         .table = {},
                         .grid = {{"k", {1, 2}}},
                         .random = {{"unused", ode::Draw::Uniform, 0, 1}},
                         .samples = 1,
                         .repeats = 1};
  const ode::Result result = model.simulate(options, sweep);
  const double slow = 2 * std::exp(-1), fast = 2 * std::exp(-2);
  CHECK(holds(result.values.value(), {2, slow, 2, fast}) && holds(result.distances.value(), {slow, fast}));
  CHECK(near(result.statistics.value().stddev[1], (slow - fast) / std::sqrt(2)) &&
        result.counts.at(ode::Status::Ok) == 2);
  CHECK(result.failures() == 0 && result.swept[0] == "k" && result.plot("decay").find("<svg") != std::string::npos);
  CHECK(model.symbols().size() == 3 && ode::Model(model.text()).default_selection() == options.select);
}

void use_neurons() {
  namespace nr = ks::neurons;
  nr::seed(1);
  const nr::Group cells(2, "dv/dt = (drive - v) / tau : 1\ndrive : 1\ngot : 1",
                        {.threshold = "v > 1",
                         .reset = "v = 0",
                         .refractory = {},
                         .method = "exact",
                         .constants = {{"tau", "10*ms"}},
                         .name = "cells"});
  cells.set("drive", "2 * (1 - i)");
  const nr::Synapses synapses(cells, cells, {.model = "w : 1", .on_pre = "got += w", .delay = "1*ms"});
  synapses.connect({.condition = "i < j"});
  synapses.set("w", 0.5);
  const nr::SpikeMonitor spikes(cells);
  const nr::StateMonitor states(cells, {"v"}, std::vector<std::int64_t>{0}, 100);
  const nr::Network network({synapses, spikes, states},
                            {.dt = 1e-4, .dtype = ks::DType::Float64, .device = ks::Device::best()});
  network.run(0.02, {.progress = [](std::int64_t, std::int64_t) {}});
  CHECK(spikes.counts() == std::vector<std::int64_t>{2, 0} && near(spikes.times()[0], 0.01 * std::log(2), 1e-4));
  CHECK(cells.get("got") == Numbers{0, 1} && states.values("v").size() == 2 && near(network.time(), 0.02));
  std::ofstream("cells.neurons") << "[constants]\nn: 1\n[group G]\nsize: n\nequations:\n  dv/dt = -v / ms : volt\n";
  CHECK(nr::load("cells.neurons", {{"n", 3}}).groups.at(0).dimension_of("v") == nr::units().at("mV").dimension);
}

void use_spiking(const std::string& files) {
  namespace sp = ks::spiking;
  sp::Model model(0.001);
  const sp::Signal current = model.variable("current", 1), spikes = model.variable("spikes", 1);
  model.add(sp::Fill{.target = current, .value = 1});
  model.add(sp::Dot{
      .target = current, .matrix = model.constant("weights", 1, 2, {0.25, 0.25}), .x = model.constant("x", {1, 3})});
  model.add(sp::Neurons{.type = sp::Lif{.tau_rc = 0.02, .tau_ref = 0.002},
                        .input = current,
                        .output = spikes,
                        .state = {model.variable("voltage", 1), model.variable("refractory time", 1)}});
  const sp::Signal rate = model.lowpass(spikes, 0.1);
  const std::size_t probe = model.probe({.name = "spikes", .signal = spikes, .every = 1});
  model.save("lif.spiking");
  const sp::SimulationOptions options{
      .dtype = ks::DType::Float64, .seed = 0, .optimize = true, .device = ks::Device::best()};
  const sp::Simulation simulation(sp::load("lif.spiking"), options), resumed(model, options);
  simulation.run(1000);
  CHECK(near(mean(simulation.samples(probe)).item<double>(), 1 / (0.002 + 0.02 * std::log(2)), 1));
  std::ostringstream stored;
  stored << std::ifstream(files + "/lif-1.checkpoint", std::ios::binary).rdbuf();
  resumed.restore(stored.str());
  CHECK(resumed.steps() == 400);
  resumed.run(600);
  CHECK(near(resumed.read(rate)[0], simulation.read(rate)[0]) && !simulation.checkpoint().empty());
}

void use_snp() {
  namespace snp = ks::snp;
  const snp::System sender({{.name = "n", .kind = snp::NeuronKind::Regular, .spikes = 2, .rules = {"a+/a -> a; 1"}},
                            {.name = "out", .kind = snp::NeuronKind::Output}},
                           {{.from = "n", .to = "out", .weight = 3}});
  const snp::Runs runs = snp::run(sender, {.runs = 1,
                                           .max_steps = 9,
                                           .seed = 0,
                                           .max_spikes = 9,
                                           .keep_history = true,
                                           .keep_trains = true,
                                           .device = ks::Device::best()});
  CHECK(holds(runs.trains.value(), {0, 3, 0, 3}) && holds(runs.intervals, {2}) && sender.outputs()[0] == "out");
  CHECK(runs.endings.item<int>() == static_cast<int>(snp::Ending::Halted));
  const auto classic = snp::System::from_matrix({2, 1, 1}, {{-1, 1, 1}, {-2, 1, 1}, {1, -1, 1}, {0, 0, -1}, {0, 0, -2}},
                                                {{1, "2"}, {1, "2"}, {2, "1"}, {3, "1"}, {3, "2"}});
  const snp::Exploration found = snp::explore(
      classic, {.max_states = 99, .max_spikes = 9, .max_steps = 9, .max_transitions = 99, .keep_transitions = true});
  CHECK(found.spikes.shape() == ks::Shape{8, 3} && found.limits.empty() &&
        snp::dot(classic, found).starts_with("digraph"));
}

}  // namespace

void simulations(const std::string& files) { use_ode(), use_neurons(), use_spiking(files), use_snp(); }

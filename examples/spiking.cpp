// 200 spiking neurons represent a sine wave, and learn to put out its square.
#include <cmath>
#include <iostream>
#include <kernsmith/solvers/spiking.hpp>
#include <numbers>
#include <random>

namespace sp = kernsmith::spiking;

int main(int argc, char** argv) {
  constexpr int count = 200, period = 500;
  std::vector<double> wave(period), gains(count), biases(count);
  for (int i = 0; i < period; ++i) wave[i] = std::sin(2 * std::numbers::pi * i / period);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (int i = 0; i < count; ++i) {
    gains[i] = 12 * uniform(random);
    biases[i] = 1 + gains[i] * uniform(random);
  }

  sp::Model model(0.001);
  const sp::Signal x = model.variable("x", 1);
  model.add(sp::Playback{.target = x, .table = model.constant("wave", period, 1, wave)});

  const sp::Signal current = model.variable("current", count), spikes = model.variable("spikes", count);
  model.add(sp::Copy{.target = current, .source = model.constant("biases", biases)});
  model.add(sp::Dot{.target = current, .matrix = model.constant("encoders", count, 1, gains), .x = x});
  model.add(sp::Neurons{.type = sp::Lif{},
                        .input = current,
                        .output = spikes,
                        .state = {model.variable("voltage", count), model.variable("refractory time", count)}});

  // The error is what the decoders give, less the square.
  const sp::Signal decoders = model.variable("decoders", 1, count), difference = model.variable("difference", 1);
  const sp::Signal minus_x = model.variable("-x", 1);
  model.add(sp::Fill{.target = minus_x});
  model.add(sp::Multiply{.target = minus_x, .a = model.constant("-1", {-1}), .x = x});
  model.add(sp::Fill{.target = difference});
  model.add(sp::Dot{.target = difference, .matrix = decoders, .x = spikes});
  model.add(sp::Multiply{.target = difference, .a = minus_x, .x = x});
  const sp::Signal error = model.lowpass(difference, 0.01);

  const sp::Signal change = model.variable("change", 1, count);
  model.add(sp::Pes{.delta = change, .pre = model.lowpass(spikes, 0.01), .error = error, .rate = 4e-3});
  model.add(sp::Copy{.target = decoders, .source = change, .increments = true});
  const std::size_t probe = model.probe({.name = "error", .signal = error});
  if (argc > 1) model.save(argv[1]);

  const sp::Simulation simulation(model);
  for (int second = 1; second <= 5; ++second) {
    simulation.run(1000);
    double squares = 0;
    for (const float sample : simulation.take_samples(probe).to_vector<float>()) squares += sample * sample;
    std::cout << "second " << second << ": error " << std::sqrt(squares / 1000) << '\n';
  }
}

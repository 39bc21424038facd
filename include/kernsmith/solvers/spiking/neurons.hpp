#pragma once

#include <variant>

/// The types of neurons, with Nengo's equations and defaults. Times are in seconds. A spike is an output of
/// `amplitude / dt` for one step. Each names its state, in the order that `Neurons::state` wants.
namespace kernsmith::spiking {

/// Leaky integrate-and-fire. State: voltage, refractory time.
struct Lif {
  double tau_rc = 0.02;
  double tau_ref = 0.002;
  double min_voltage = 0;
  double amplitude = 1;
};

struct LifRate {
  double tau_rc = 0.02;
  double tau_ref = 0.002;
  double amplitude = 1;
};

/// State: voltage, refractory time, adaptation.
struct AdaptiveLif {
  Lif lif = {};
  double tau_n = 1;
  double inc_n = 0.01;
};

/// State: adaptation.
struct AdaptiveLifRate {
  LifRate lif = {};
  double tau_n = 1;
  double inc_n = 0.01;
};

struct RectifiedLinear {
  double amplitude = 1;
};

/// State: voltage.
struct SpikingRectifiedLinear {
  double amplitude = 1;
};

struct Sigmoid {
  double tau_ref = 0.0025;
};

struct Tanh {
  double tau_ref = 0.0025;
};

/// State: voltage, recovery.
struct Izhikevich {
  double tau_recovery = 0.02;
  double coupling = 0.2;
  double reset_voltage = -65;
  double reset_recovery = 8;
};

/// The input of these three is a rate, such as another type's output. State of the first: voltage.
struct RegularSpiking {
  double amplitude = 1;
};
struct StochasticSpiking {
  double amplitude = 1;
};
struct PoissonSpiking {
  double amplitude = 1;
};

/// Types are only ever appended.
using NeuronType = std::variant<Lif, LifRate, AdaptiveLif, AdaptiveLifRate, RectifiedLinear, SpikingRectifiedLinear,
                                Sigmoid, Tanh, Izhikevich, RegularSpiking, StochasticSpiking, PoissonSpiking>;

}  // namespace kernsmith::spiking

#include "solvers/spiking/model/neuron_types.hpp"

#include <cfloat>
#include <cmath>

#include "base/errors.hpp"
#include "solvers/spiking/model/accesses.hpp"

namespace kernsmith::spiking {
namespace {

struct TypeFacts {
  std::string_view name;
  std::size_t states;
  bool spikes;
};

constexpr std::array<TypeFacts, std::variant_size_v<NeuronType>> type_facts{{{"LIF", 2, true},
                                                                             {"LIFRate", 0, false},
                                                                             {"AdaptiveLIF", 3, true},
                                                                             {"AdaptiveLIFRate", 1, false},
                                                                             {"RectifiedLinear", 0, false},
                                                                             {"SpikingRectifiedLinear", 1, true},
                                                                             {"Sigmoid", 0, false},
                                                                             {"Tanh", 0, false},
                                                                             {"Izhikevich", 2, true},
                                                                             {"RegularSpiking", 1, true},
                                                                             {"StochasticSpiking", 0, true},
                                                                             {"PoissonSpiking", 0, true}}};

}  // namespace

std::string_view name_of(const NeuronType& type) { return type_facts[type.index()].name; }
std::string_view neuron_type_name(std::size_t index) { return type_facts[index].name; }
std::size_t state_count(const NeuronType& type) { return type_facts[type.index()].states; }
bool is_spiking(const NeuronType& type) { return type_facts[type.index()].spikes; }

void check_neuron_type(const NeuronType& type) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) fail<ArgumentError>("Neurons: for the type {}, {}", name_of(type), rule);
  };
  const auto leaky = [&](const auto& lif) {
    require(lif.tau_rc > 0 && lif.tau_ref >= 0, "tau_rc must be above 0, and tau_ref not below");
  };
  std::visit(
      [&](const auto& each) {
        if constexpr (requires { each.lif; }) {
          leaky(each.lif);
          require(each.tau_n > 0, "tau_n must be above 0");
        } else if constexpr (requires { each.tau_rc; }) {
          leaky(each);
        } else if constexpr (requires { each.tau_ref; }) {
          require(each.tau_ref > 0, "tau_ref must be above 0");
        }
      },
      type);
  for (const double number : parameters_of(type, 1)) require(std::isfinite(number), "all parameters must be finite");
}

std::vector<double> parameters_of(const NeuronType& type, double dt) {
  using Numbers = std::vector<double>;
  const auto spiking = [&](const Lif& n, double decay, double rise) {
    return Numbers{dt,  n.amplitude / dt, n.tau_rc, n.tau_ref, std::max(n.min_voltage, -DBL_MAX), -1 / n.tau_rc, decay,
                   rise};
  };
  const auto rate = [&](const LifRate& n, double decay, double rise) {
    return Numbers{dt, n.amplitude, n.tau_rc, n.tau_ref, 0, 0, decay, rise};
  };
  Numbers numbers = std::visit(
      Overloaded{[&](const Lif& n) { return spiking(n, 0, 0); }, [&](const LifRate& n) { return rate(n, 0, 0); },
                 [&](const AdaptiveLif& n) { return spiking(n.lif, dt / n.tau_n, n.inc_n); },
                 [&](const AdaptiveLifRate& n) { return rate(n.lif, dt / n.tau_n, n.inc_n); },
                 [&](const RectifiedLinear& n) { return Numbers{dt, n.amplitude}; },
                 [&](const Sigmoid& n) { return Numbers{dt, 1 / n.tau_ref}; },
                 [&](const Tanh& n) { return Numbers{dt, 1 / n.tau_ref}; },
                 [&](const Izhikevich& n) {
                   return Numbers{dt, 1 / dt, n.tau_recovery, n.coupling, n.reset_voltage, n.reset_recovery};
                 },
                 [&](const auto& n) { return Numbers{dt, n.amplitude / dt}; }},
      type);
  numbers.resize(8);
  return numbers;
}

}  // namespace kernsmith::spiking

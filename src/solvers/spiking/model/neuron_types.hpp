#pragma once

#include <kernsmith/solvers/spiking/neurons.hpp>
#include <string_view>
#include <vector>

namespace kernsmith::spiking {

/// As Nengo spells it.
std::string_view name_of(const NeuronType& type);
/// By its position in NeuronType.
std::string_view neuron_type_name(std::size_t index);
std::size_t state_count(const NeuronType& type);
/// Whether most of its outputs are 0 in a step.
bool is_spiking(const NeuronType& type);

/// Throws ArgumentError for a parameter that has no meaning.
void check_neuron_type(const NeuronType& type);

/// The members of the kernel's `ks_cell`.
std::vector<double> parameters_of(const NeuronType& type, double dt);

}  // namespace kernsmith::spiking

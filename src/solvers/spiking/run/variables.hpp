#pragma once

#include "solvers/spiking/run/machine.hpp"

/// Moves variables between the host and their homes on the device.
namespace kernsmith::spiking {

std::vector<double> read_home(const Machine& machine, const Signal& signal);
void write_home(const Machine& machine, const Signal& signal, std::span<const double> values);

/// By storage, with nothing for a constant.
std::vector<std::vector<double>> read_homes(const Machine& machine, const Model& model);
/// `values_of` takes a variable's storage. Null stands for zeros.
void write_homes(const Machine& machine, const Model& model,
                 const std::function<const std::vector<double>*(std::size_t)>& values_of);

}  // namespace kernsmith::spiking

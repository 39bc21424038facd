#pragma once

#include <kernsmith/solvers/spiking/model.hpp>

namespace kernsmith::spiking {

/// The positions of the operators, such that each part of a signal is set, added to, read and updated in that order.
/// Throws ArgumentError if there is no such order, or if two operators set or update the same elements.
std::vector<std::size_t> order_operators(const Model& model);

}  // namespace kernsmith::spiking

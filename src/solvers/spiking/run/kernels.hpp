#pragma once

#include <kernsmith/kernel.hpp>

#include "solvers/spiking/lower/step.hpp"

namespace kernsmith::spiking {

Target target_of(const Device& device, DType dtype, bool optimizes);

Kernel kernel_for(const Worker& worker, const Target& target, const Device& device);

/// It refers to the batch's label.
Geometry geometry_for(const Batch& batch, const Target& target, const Device& device);

}  // namespace kernsmith::spiking

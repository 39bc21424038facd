#pragma once

/// Networks of spiking and rate neurons, as signals and operators. Link `kernsmith::solvers`.
#include <kernsmith/solvers/spiking/model.hpp>
#include <kernsmith/solvers/spiking/simulation.hpp>

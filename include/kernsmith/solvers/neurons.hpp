#pragma once

#include <kernsmith/solvers/neurons/group.hpp>
#include <kernsmith/solvers/neurons/model_file.hpp>
#include <kernsmith/solvers/neurons/monitors.hpp>
#include <kernsmith/solvers/neurons/network.hpp>
#include <kernsmith/solvers/neurons/quantity.hpp>
#include <kernsmith/solvers/neurons/synapses.hpp>

#pragma once

#include <kernsmith/solvers/ode/model.hpp>
#include <kernsmith/solvers/ode/options.hpp>
#include <kernsmith/solvers/ode/result.hpp>
#include <kernsmith/solvers/ode/sweep.hpp>

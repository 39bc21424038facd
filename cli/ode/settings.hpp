#pragma once

#include <kernsmith/solvers/ode.hpp>

#include "commands.hpp"

namespace kernsmith::cli {

/// What the flags of `ode` mean. These throw UsageError, and FileError for the tables that they read.
ode::Sweep parse_sweep(const OdeFlags& flags);
ode::Options parse_ode_options(const OdeFlags& flags);

}  // namespace kernsmith::cli

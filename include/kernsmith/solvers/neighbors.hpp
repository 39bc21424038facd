#pragma once

/// Exact neighbor search, and sums over pairs of neighbors. Link kernsmith::solvers.
#include <kernsmith/solvers/neighbors/index.hpp>
#include <kernsmith/solvers/neighbors/pair_sum.hpp>
#include <kernsmith/solvers/neighbors/particles.hpp>

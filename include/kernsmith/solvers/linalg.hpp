#pragma once

/// Factorizations and tridiagonal systems. Link kernsmith::solvers.
///
/// float32 and float64 stay as they are, float16 becomes float32, and integers become float64 where the device has it.
#include <kernsmith/solvers/linalg/nmf.hpp>
#include <kernsmith/solvers/linalg/pca.hpp>
#include <kernsmith/solvers/linalg/spectral.hpp>
#include <kernsmith/solvers/linalg/tridiagonal.hpp>

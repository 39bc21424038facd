#pragma once

/// Small-angle scattering: models, smearing, data files and fits. Link `kernsmith::solvers`.
#include <kernsmith/solvers/scattering/data.hpp>
#include <kernsmith/solvers/scattering/fit.hpp>
#include <kernsmith/solvers/scattering/model.hpp>

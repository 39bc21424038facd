#pragma once

#include <kernsmith/device.hpp>
#include <kernsmith/solvers/ode/options.hpp>

#include "mpi_module.hpp"

namespace kernsmith::cli {

/// The processes that mpirun or srun started together; or this one alone.
class Ranks {
 public:
  /// Throws UnsupportedError if there are several and MPI cannot be used.
  explicit Ranks(bool stays_alone);

  ode::Team team() const;
  /// A name without a number, or none, stands for such devices in turn among the ranks of a node.
  Device device(const std::string& id, bool needs_float64) const;
  /// Only after success. A rank that ends without it makes the launcher end the others.
  void finish() const;

 private:
  const MpiModule* mpi_ = nullptr;
};

}  // namespace kernsmith::cli

#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/kernel.hpp>

namespace kernsmith::solvers {

/// The macros of a solver's kernels, which are files behind common/real.h.
class KernelSource {
 public:
  /// `real` is the type of the arithmetic.
  KernelSource(std::string solver, DType real) : solver_(std::move(solver)), real_(real) {}

  KernelSource& define(std::string_view name, std::string_view text);
  KernelSource& number(std::string_view name, std::int64_t value) { return define(name, std::to_string(value)); }
  KernelSource& type(std::string_view name, DType dtype);

  /// A file with no folder in its name is under the solver's kernels/.
  Kernel kernel(const std::string& name, const std::vector<std::string>& files, const Device& device) const;

 private:
  std::string solver_;
  DType real_;
  std::string macros_;
};

}  // namespace kernsmith::solvers

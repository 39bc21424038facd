#pragma once

#include <algorithm>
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

/// How many numbers of this type the `reals` of common/lanes.h should hold.
int lane_count(DType real, const Device& device);

/// The most threads that a block of any kernel can have, given its launch bounds.
int most_block_threads(const Device& device);

/// For `count` teams of common/team.h, whose KS_TEAM is `team_size(device)`.
int team_size(const Device& device);
Geometry teams(std::int64_t count, const Device& device);

/// float64 if the device has it.
DType widest_real(const Device& device);

/// `values` as float32 or float64: float16 becomes the first, and integers the widest. Throws ArgumentError for complex
/// numbers, which starts with `operation`.
Array as_reals(const Array& values, std::string_view operation);

/// Where the first element of `mask` that is true stands, such as "[3, 4]", and what `values` has there.
std::pair<std::string, double> first_marked(const Array& mask, const Array& values);

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t part) { return (count + part - 1) / part; }

/// Calls `launch(first, count)` for runs of items whose work is short, given the operations that one costs. A run has
/// at least `least`.
template <class Launch>
void in_runs(std::int64_t items, double cost, std::int64_t least, const Device& device, const Launch& launch) {
  const double budget = 2e9 * device.info().compute_units;
  const auto most = std::max(least, static_cast<std::int64_t>(std::min(budget / std::max(cost, 1.0), 0x1p30)));
  for (std::int64_t first = 0; first < items; first += most) launch(first, std::min(most, items - first));
}

}  // namespace kernsmith::solvers

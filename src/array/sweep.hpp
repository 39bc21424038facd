#pragma once

#include "array/fold.hpp"
#include "array/fusion.hpp"
#include "array/launcher.hpp"

namespace kernsmith::detail {

/// The lines of elements that a reduction or a scan folds. Group 0 counts the lines and group 1 runs along them. On a
/// CPU the fastest run of either may be split off as group 2.
struct Sweep {
  std::int64_t lines = 1;
  std::int64_t length = 0;
  std::int64_t width = 1;  ///< Of group 2.
  bool across = false;     ///< Neighbors in memory are in neighboring lines, not in the same one.
  int items = 1;           ///< How many loads a GPU's thread has in flight.
  std::size_t total_size = 0;
  std::size_t value_size = 0;
};

/// Arranges `fusion` for folding along `axes`. A scan, and a fold that finds a place, go through them in C order.
Sweep plan_sweep(Fusion& fusion, const Shape& shape, const std::vector<int>& axes, const Fold& fold, bool is_scan,
                 const Device& device);

/// The macros and the kernels of `file`, which follow the code of a Fusion and a Fold.
std::string sweep_code(const Sweep& sweep, std::string_view file, const Device& device);

Launcher sweep_launcher(const Fusion& fusion, const Fold& fold, const Sweep& sweep, std::string_view file,
                        const Device& device);

/// For "reduce.cu". `count` goes to `ks_finish`.
void run_reduce(const Launcher& launcher, const Sweep& sweep, std::int64_t count);
/// For "scan.cu". An exclusive scan leaves each element out of its own result.
void run_scan(const Launcher& launcher, const Sweep& sweep, bool exclusive);

/// How many elements each thread of a GPU scans at a time.
constexpr int scan_items(std::size_t value_size) {
  return value_size <= 4 ? 32 : value_size <= 8 ? 16 : value_size <= 16 ? 8 : 4;
}

/// A new array, in which the axes have extent 1.
View reduce(const NodePtr& value, const std::vector<int>& axes, const Fold& fold, std::int64_t count,
            const Device& device);
/// A new array of the value's shape and type.
View scan(const NodePtr& value, const std::vector<int>& axes, const Fold& fold, bool exclusive, const Device& device);

}  // namespace kernsmith::detail

#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <kernsmith/kernsmith.hpp>
#include <random>
#include <stdexcept>
#include <vector>

#include "row.hpp"

namespace ks = kernsmith;

namespace bench {

inline double seconds(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The median time of each action. They take turns, so that a change in the machine's load meets them all, and the
/// first round is not counted. `between` runs, untimed, before each.
inline std::vector<double> medians(
    int rounds, const std::vector<std::function<void()>>& actions, const std::function<void()>& between = [] {}) {
  std::vector<std::vector<double>> times(actions.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < actions.size(); ++i) {
      between();
      const double time = seconds(actions[i]);
      if (round > 0) times[i].push_back(time);
    }
  }
  std::vector<double> result(times.size());
  std::transform(times.begin(), times.end(), result.begin(), median);
  return result;
}

inline std::vector<float> random_floats(std::size_t count, unsigned seed) {
  std::minstd_rand generator(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(generator()) * 0x1p-30F - 1;
  return values;
}

inline void require(bool condition, std::string_view what) {
  if (!condition) throw std::runtime_error(fmt::format("wrong answer or failed call: {}", what));
}

/// `row` as a share of a copy of the same bytes, which takes `time` in the row's unit.
inline Row against_copy(Row row, double time, double bandwidth) {
  row.peer = "a copy";
  row.peer_figure = time;
  row.share = true;
  row.note += fmt::format("{}a copy moves {:.0f} GB/s", row.note.empty() ? "" : "; ", bandwidth / 1e9);
  return row;
}

/// A small kernel that no cache has seen.
inline std::string unseen_kernel() {
  return fmt::format(
      "extern \"C\" __global__ void k(float* y, const float* x, int n) {{\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) y[i] += {}.f * x[i];\n}}\n",
      std::random_device()());
}

void arrays(const ks::Device& device);
void launch_and_upload(const ks::Device& device);
void compile_and_load(const ks::Device& device);
void cpu_kernels(const ks::Device& device);
void blur(const ks::Device& device);
void plans(const ks::Device& device);
void ragged(const ks::Device& device);
void tuner(const ks::Device& device);
void checker(const ks::Device& device);
void snp(const ks::Device& device);

}  // namespace bench

#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <kernsmith/kernsmith.hpp>
#include <map>
#include <random>
#include <stdexcept>
#include <vector>

namespace ks = kernsmith;

namespace bench {

inline double seconds(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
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
  std::vector<double> result;
  for (std::vector<double>& series : times) {
    std::sort(series.begin(), series.end());
    result.push_back(series[series.size() / 2]);
  }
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

/// A small kernel that no cache has seen.
inline std::string unseen_kernel() {
  return fmt::format(
      "extern \"C\" __global__ void k(float* y, const float* x, int n) {{\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) y[i] += {}.f * x[i];\n}}\n",
      std::random_device()());
}

/// CuPy's and PyTorch's times in ms by the name of the work, from peers.py; none if that cannot run.
using PeerTimes = std::array<double, 2>;
std::map<std::string, PeerTimes> time_peers();
std::string peer_columns(const std::map<std::string, PeerTimes>& peers, const std::string& name);

void arrays_on_gpus();
void arrays_on_cpu();
void launch_and_upload();
void compile_and_load();
void cpu_kernels();
void blur();
void plans();
void ragged();
void tuner();
void checker();
void snp();

}  // namespace bench

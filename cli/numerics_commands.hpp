#pragma once

#include "commands.hpp"

/// The subcommands for factorizations, tridiagonal systems, densities and P systems.
namespace kernsmith::cli {

/// A file of numbers, and where and in what type to work on it.
struct DataFlags {
  std::string file, device, dtype;
  TableFlags tables;
  std::vector<std::string> saves;
};

struct NmfFlags {
  DataFlags data;
  std::int64_t rank = 0, max_steps = 200;
  double tolerance = 1e-4;
  std::uint64_t seed = 0;
  std::string method = "hals", start = "svd", w, h, plot;
};

/// For `eigh`, `svd` and `pca`; each has its own part of these.
struct SpectralFlags {
  DataFlags data;
  int max_sweeps = 300;
  bool upper = false, is_thin = false, keep_going = false;
  std::optional<std::int64_t> components;
};

struct TridiagonalFlags {
  DataFlags data;
  std::string coefficients, diagonals, save = "-";
  int axis = -1;
  bool periodic = false;
};

/// For `kde` and `histogram`; each has its own part of these.
struct DensityFlags {
  DataFlags data;
  std::string column, weights, range, plot, save;
  std::string bandwidth = "normal", method = "exact", at;
  std::int64_t points = 512, bins = 10;
};

struct SnpFlags {
  std::vector<std::string> files, saves;
  std::string device, dot;
  std::string runs, max_steps, max_states, max_spikes, max_transitions;
  std::uint64_t seed = 0;
  bool explore = false;
};

void run_nmf(const NmfFlags& flags, bool is_semi, bool json);
void run_eigh(const SpectralFlags& flags, bool json);
void run_svd(const SpectralFlags& flags, bool json);
void run_pca(const SpectralFlags& flags, bool json);
void run_tridiagonal(const TridiagonalFlags& flags, bool json);
void run_kde(const DensityFlags& flags, bool json);
void run_histogram(const DensityFlags& flags, bool json);
void run_snp(const SnpFlags& flags, bool json);

}  // namespace kernsmith::cli
